#pragma once

#include <string>
#include <vector>

#include "cat/model.hpp"
#include "program/program.hpp"

namespace fenceline::refine {

/// One of the two tests. Its states list exactly the variables of `Pair::observed`, in some order.
struct Subject {
  Program program;
  const cat::Model* model = nullptr;
  /// The test as the user typed it.
  std::shared_ptr<const Source> typed;
};

/// Two tests that observe the same variables.
struct Pair {
  Subject before;
  Subject after;
  std::vector<std::string> observed;
  /// The texts of the assertions that both tests have. Each is compared with its twin.
  std::vector<std::string> shared_assertions;
  std::vector<std::string> notes;
};

/// Throws `Error` for tests that cannot be compared.
Pair pair_up(const Program& before, const cat::Model& before_model, const Program& after,
             const cat::Model& after_model);

/// The address of the one cell that has this name.
std::optional<Value> address_named(const Program& program, std::string_view name);

}  // namespace fenceline::refine
