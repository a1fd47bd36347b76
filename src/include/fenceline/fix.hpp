#pragma once

#include <fenceline/model.hpp>
#include <fenceline/options.hpp>
#include <fenceline/result.hpp>
#include <fenceline/test.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace fenceline {

/// One order, scope, qualifier or fence that differs from the test as it was typed.
struct Change {
  /// In the original test.
  int line = 0;
  int column = 0;
  /// Such as "strengthen `y.load(memory_order_relaxed)` to acquire" or "insert `__threadfence()` after ...".
  std::string description;
  /// Set for a real program.
  std::string file;
};

/// What `fix` or `weaken` did.
struct Fix {
  enum class Status {
    /// `text` has the changes, and was checked again: it has no finding that counts.
    Changed,
    /// There was nothing to mend, or nothing that is safe to weaken.
    Unchanged,
    /// No change of this kind helps; or, from `weaken`, the test is not correct to begin with.
    Impossible,
    /// A limit cut the search or the last check short. `changes` are the best found, and may be none.
    Unknown,
    /// `text` has the changes that mend some findings, but others are left that no such change can mend.
    Partial,
  };

  Status status = Status::Unchanged;
  /// The whole test with the changes, and everything else as typed. Empty for a real program, whose changes
  /// may be in several files.
  std::string text;
  /// A unified diff from the original to `text`, which `patch` accepts. Empty if there are no changes.
  std::string diff;
  /// In the order of the text.
  std::vector<Change> changes;
  /// A sentence each: why nothing changed, why no change helps, what is unknown, and other cautions.
  std::vector<std::string> reasons;
  /// How many counterexamples the search met, and how many versions of the test it checked.
  std::size_t counterexamples = 0;
  std::size_t checks = 0;
  /// The questions that still have a finding in `text`, such as "hang". `reasons` says why.
  std::vector<std::string> left;
  /// The names of the test and the model. For a GPU test also `hang`, and the hardware that the verdicts
  /// cover, from a last check of `text`.
  Result result;
};

/// Finds the fewest changes, and among those the weakest, after which the test has no false `forall` or
/// `~exists`, raised flag, failed assertion, hang or deadlock-prone reordering. A change strengthens an
/// order, widens a scope, inserts a fence or adds a qualifier. `options.ask` narrows the findings that count,
/// and `options.timeout` is for the whole search. A handshake (`Finding::is_handshake`) counts only if
/// `options.ask` names `deadlock_prone`. Throws as `check` does, and `Error` for a Khronos test.
///
/// For a real program the result is `Fix::diff`, and the files were compiled and checked again with it. No
/// file is written. A system header changes only if no change to the user's own files would do. If some
/// finding cannot be mended, the status is `Impossible`, and there is no patch.
Fix fix(const Test& test, const Model& model, const Options& options = {});

/// The same, but it keeps to what WGSL can say: relaxed atomics, workgroup barriers and no fence. It takes a
/// GLSL or Vulkan test, or a shader, and throws `Error` for any other. The changes are written in the test's
/// own language. The status is `Impossible` if they cannot be enough, or if the test already has an order, a
/// fence or a barrier that WGSL lacks.
Fix fix_for_webgpu(const Test& test, const Model& model, const Options& options = {});

/// From a correct test, weakens orders, scopes and qualifiers and drops fences, until no single further step
/// is safe. An `exists` outcome that cannot happen stays impossible.
Fix weaken(const Test& test, const Model& model, const Options& options = {});

}  // namespace fenceline
