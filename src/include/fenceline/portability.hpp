#pragma once

#include <fenceline/compare.hpp>
#include <fenceline/report.hpp>

#include <string>
#include <vector>

namespace fenceline {

/// What a platform says of how it runs a GPU test.
struct Promise {
  Scheduler scheduler = Scheduler::Fair;
  Scheduler subgroup_scheduler = Scheduler::Fair;
  /// The ways in which it may run the lanes of a subgroup. With both, it promises nothing about that.
  bool lockstep = false;
  bool independent_lanes = true;
  /// The sizes that it may have, rising.
  std::vector<int> subgroup_sizes;

  friend bool operator==(const Promise&, const Promise&) = default;
};

/// One GPU test on each kind of hardware.
struct Portability {
  struct HangRow {
    Scheduler scheduler = Scheduler::Fair;
    Scheduler subgroup_scheduler = Scheduler::Fair;
    bool lockstep = false;
    /// For each of `subgroup_sizes`.
    std::vector<Verdict> hang;
  };

  std::string file;
  std::string test;
  std::string model;
  /// Those that were tried, rising.
  std::vector<int> subgroup_sizes;
  /// For each size, the answers that depend on no scheduler: the condition, the flags, the assertions and
  /// memory errors. Empty if only `hang` was asked.
  std::vector<Result> results;
  /// Empty if `hang` was not asked.
  std::vector<HangRow> hangs;

  /// Under each of these the test is proved to have no violation, and none of them implies another.
  std::vector<Promise> weakest;
  /// No unknown answer can change `weakest`. If that is empty, none of the hardware is then enough.
  bool weakest_is_proved = false;
  /// What `check` assumes with the same options, and whether the test has a violation there.
  Promise assumed;
  Verdict fails_as_assumed = Verdict::Unknown;
  std::vector<std::string> notes;

  /// Whether the answers are the same on all the hardware.
  [[nodiscard]] Agreement agreement() const;
};

/// Checks `test` under each scheduler, with fair and unfair subgroups, in lockstep and not, and with each
/// subgroup size that its language allows. Where `options` set one of these, only that value is tried. All
/// the checks share `options.timeout`. Throws `Error` for a test that is not for a GPU, and as `check` does.
Portability portability(const Test& test, const Model& model, const Options& options = {});

/// The answers against subgroup sizes, and then the weakest promises.
std::string to_table(const Portability& portability, const TableOptions& options = {});
/// One line of JSON, with its line end.
std::string to_json(const Portability& portability);

}  // namespace fenceline
