#pragma once

#include "random/dice.hpp"
#include "random/sketch.hpp"

namespace fenceline::random {

struct Features {
  bool seq_cst = true;
  /// Stored values, addresses and branches that depend on loads.
  bool dependencies = true;
  bool loops = true;
};

/// A program in C++, CUDA, PTX or Vulkan, with no model yet.
Sketch random_program(Dice& dice, Language language, Features features = {});

/// One block in CUDA, whose threads may exit past a barrier, as their loads decide.
Sketch random_exits(Dice& dice);

/// The lines of a cat file in the vocabulary of `language`. It has a flag.
std::vector<std::string> random_model(Dice& dice, Language language);

/// A program in C++ with locks, retry loops, counters and threads that are alike.
Sketch random_algorithm(Dice& dice);
/// Two threads in C++, each of which reads what the other writes last, with anything in between.
Sketch random_load_buffering(Dice& dice);
/// The lines of a cat file for C++ whose axioms are mostly about paths of `po`, `rf`, `co` and `fr`.
std::vector<std::string> random_path_model(Dice& dice);

}  // namespace fenceline::random
