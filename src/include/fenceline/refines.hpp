#pragma once

#include <fenceline/explain.hpp>
#include <fenceline/report.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace fenceline {

struct RefineOptions {
  /// Also run both tests beside other threads, which make up to this many accesses in all. At most 4.
  int context = 0;
};

/// Whether one test, AFTER, has a behaviour that another, BEFORE, lacks.
struct Refinement {
  enum class Status {
    /// AFTER adds nothing: alone, and in every context that `coverage` describes.
    Refines,
    /// BEFORE races by itself, so any AFTER refines it.
    Undefined,
    /// AFTER adds a behaviour.
    Adds,
    /// The reason is in `notes`.
    Unknown,
  };

  struct Side {
    std::string file;
    std::string test;
    std::string model;
  };

  Status status = Status::Unknown;
  Side before;
  Side after;
  /// The variables whose final values are compared. Those of a context come on top.
  std::vector<std::string> observed;

  /// The final states that AFTER adds, such as "1:r0=1 1:r1=0"; and the questions to which only it answers
  /// "yes": "race" or another undefined behaviour, "assert_fails" and "hang". A race is listed alone.
  std::vector<std::string> added_states;
  std::vector<std::string> added_faults;
  /// The threads beside which it adds them, as code in AFTER's language. Empty if it needs none.
  std::string context;
  /// An execution of AFTER with each added fault, and one with the first added state. The context's lines are
  /// numbered on from the end of the test. For `Undefined`, an execution of BEFORE.
  Explanation evidence;

  /// AFTER adds nothing in any context of up to this many accesses, and there are so many of those.
  int accesses_covered = 0;
  std::uint64_t contexts_covered = 0;
  /// What counts as a context, a sentence each. Empty if none was searched for.
  std::vector<std::string> coverage;
  std::vector<std::string> notes;
};

/// Compares two litmus tests, each under its own model. Variables are matched by name. Those that the
/// conditions name are observed; if there are none, every shared variable and local that both tests have.
/// The search for a context uses `options.threads`, and its result is the same for any number.
/// `options.ask` is ignored. Throws as `check` does, and if AFTER lacks a variable of BEFORE's condition.
Refinement refines(const Test& before, const Model& before_model, const Test& after, const Model& after_model,
                   const RefineOptions& how = {}, const Options& options = {});

/// The same, with both tests under one model.
inline Refinement refines(const Test& before, const Test& after, const Model& model,
                          const RefineOptions& how = {}, const Options& options = {}) {
  return refines(before, model, after, model, how, options);
}

std::string to_text(const Refinement& refinement, const TextOptions& options = {});
/// One line of JSON, with its line end.
std::string to_json(const Refinement& refinement);
/// A self-contained page. It runs Graphviz as `to_html` does for an explanation.
std::string to_html(const Refinement& refinement, const Options& limits = {});

}  // namespace fenceline
