#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "measure.hpp"

/// How to run each checker, and how to read its answers.
namespace fenceline::bench {

struct Work {
  std::vector<std::string> files;
  /// A built-in model.
  std::string model;
  /// Ask for the states too, and for races where the model has them; and not only whether the condition
  /// holds.
  bool wants_states = false;
  /// If any are given, the claim is that no execution has one of them: `race`, `assert_fails` or `hang`.
  std::vector<std::string> faults;
};

struct Answer {
  std::string test;
  /// Unset if it was not decided.
  std::optional<bool> holds;
  std::optional<std::size_t> states;
};

struct Run {
  Measurement cost;
  /// Fenceline has one for each file, in order. herd7 leaves out the tests that it cannot read.
  std::vector<Answer> answers;
};

/// One for each file, from the manifests beside the folder: lines with "file" (from the manifest's
/// folder), "model" and "expect", which may have "holds" and "states".
std::vector<Answer> known_answers(const std::string& folder, const Work& work);

Run run_fenceline(const std::string& program, const std::string& engine, int jobs, const Work& work,
                  const Limits& limits);

/// The faster of herd7's default search and `-optace true`, with its own rc11.cat or its default model for a
/// CPU. For Linux, `kernel_model` is the kernel's folder `tools/memory-model`.
Run run_herd(const std::string& program, const std::string& kernel_model, const Work& work,
             const Limits& limits);

/// The work is one C program, with its `faults`. GenMC runs under RC11, and stops at the first error.
Run run_genmc(const std::string& program, const Work& work, bool has_unordered_writes, const Limits& limits);

}  // namespace fenceline::bench
