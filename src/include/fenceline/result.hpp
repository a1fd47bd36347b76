#pragma once

#include <fenceline/error.hpp>
#include <fenceline/options.hpp>
#include <fenceline/witness.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace fenceline {

/// `Yes` and `No` are proved. Whatever cut a search short gives `Unknown`, with the reason in the notes.
enum class Verdict { No, Yes, Unknown };

enum class Quantifier { Exists, NotExists, Forall };

/// A register or location that the states list.
struct Variable {
  /// "1:r0", "x" or "a[1]".
  std::string name;
  bool is_register = false;
  /// Its values are to be read as `std::uint64_t`.
  bool is_unsigned = false;
  /// Its values are 0, or keys of `Result::addresses`.
  bool is_pointer = false;
};

/// A final state: one value for each of `Result::variables`.
using State = std::vector<std::int64_t>;

/// An execution that settles a question: the outcome, the counterexample, the race, the hang.
struct Finding {
  /// "holds", "assert_fails", "memory_error", "hang", "deadlock_prone" or a flag's name.
  std::string question;
  /// What happens and why, a sentence each, with source lines.
  std::vector<std::string> lines;
  Witness witness;
  /// For "deadlock_prone": no thread holds a lock. The threads only signal to each other, and rely on a store
  /// becoming visible while its thread waits.
  bool is_handshake = false;
  /// The subgroup sizes with which it was found. Empty if those are all that were checked.
  std::vector<int> subgroup_sizes;
  /// For "hang": it was found in lockstep, and not with independent lanes.
  bool needs_lockstep = false;

  /// A place in a real program that the finding is about.
  struct Place {
    /// What happens there: "thread 1 frees the node".
    std::string what;
    /// Innermost first, with the calls inside the standard library left out.
    std::vector<Frame> stack;
    /// The source line of the first of those. Empty if its file cannot be read.
    std::string text;
  };
  /// The fault itself comes first. Empty for a litmus test.
  std::vector<Place> places;
  /// Where an editor should point. Its line is 0 if no one place is at fault.
  Position position;
  /// For "deadlock_prone": it is between calls of the standard library, such as those of `std::mutex`. No
  /// compiler sees through those, so it is safe in practice.
  bool is_in_library = false;
};

/// An expectation line of a Khronos test.
struct Query {
  std::string text;
  int line = 0;
  /// The file says `SATISFIABLE`.
  bool expected = false;
  /// Whether it is satisfiable. Unset if such a query is not supported.
  std::optional<Verdict> satisfiable;
};

/// What a GPU test needs of the hardware in order to end. Each verdict answers `hang`.
struct ProgressNeeds {
  /// Under each scheduler of workgroups, with independent lanes. Empty if there is one workgroup, or nothing
  /// waits.
  std::vector<std::pair<Scheduler, Verdict>> schedulers;
  /// With the lanes of a subgroup in lockstep. Unset if no subgroup has two lanes.
  std::optional<Verdict> lockstep;
  /// With no fairness between subgroups. Unset if no workgroup has two.
  std::optional<Verdict> unfair_subgroups;
};

/// The answers about one test under one model. A question that was not asked has no value.
struct Result {
  std::string file;
  std::string test;
  std::string model;

  /// The final condition as typed, such as "exists (1:r0=1)"; empty if the test has none.
  std::string condition;
  Quantifier quantifier = Quantifier::Forall;
  /// Whether the condition is true as written.
  std::optional<Verdict> holds;

  /// Each flag of the model that was asked for. Other tools' names for a data race appear as "race".
  std::map<std::string, Verdict> flags;
  /// The flags that come from `undefined_unless`.
  std::vector<std::string> undefined_flags;
  /// What the model's own text calls the flag "race".
  std::string name_of_race = "race";
  std::optional<Verdict> assert_fails;
  /// Only a real program is asked this. In a litmus test, memory errors count under `assert_fails`.
  std::optional<Verdict> memory_error;
  std::optional<Verdict> hang;
  std::optional<Verdict> deadlock_prone;

  bool states_asked = false;
  std::vector<Variable> variables;
  /// Sorted. `satisfies[i]` says whether `states[i]` makes the condition's proposition true.
  std::vector<State> states;
  std::vector<bool> satisfies;
  /// False if a limit stopped the listing. `states_capped` says that it was `Options::max_states`.
  bool states_complete = false;
  bool states_capped = false;
  /// The name of each address among the states' values: "&nodes[2]".
  std::map<std::int64_t, std::string> addresses;

  bool executions_asked = false;
  /// The consistent executions in which every thread ends, and those of them that make the proposition
  /// true. Unset if the count is unknown. Subgroup sizes that can differ are added up.
  std::optional<std::uint64_t> executions;
  std::optional<std::uint64_t> satisfying_executions;

  /// Only its queries can be violations.
  bool is_khronos = false;
  /// It is about a real program, which has no condition and no states.
  bool is_program = false;
  std::vector<Query> queries;
  std::vector<Finding> findings;
  /// What `hang` assumed.
  Scheduler scheduler = Scheduler::Fair;
  Scheduler subgroup_scheduler = Scheduler::Fair;
  /// How it let the lanes of a subgroup run. Both are true if it covers both ways.
  bool lockstep = false;
  bool independent_lanes = true;
  /// The subgroup sizes that the answers cover. Empty unless the test is GLSL, or a size was given.
  std::vector<int> subgroup_sizes;
  ProgressNeeds needs;
  /// What the translation to the model's vocabulary weakened or dropped.
  std::vector<std::string> translation_notes;
  /// Why something is unknown or vacuous, and other cautions. Starts with `translation_notes`.
  std::vector<std::string> notes;

  /// The flag "race", if it was asked for.
  [[nodiscard]] std::optional<Verdict> race() const;
  /// A `forall` or `~exists` claim is false, a flag is raised, an assertion fails, or there is a memory error
  /// or a hang. For a Khronos test: a query differs from the file's expectation.
  [[nodiscard]] bool has_violation() const;
  /// Something that was asked is undecided.
  [[nodiscard]] bool has_unknown() const;
  /// The value of `variables[variable]` in `state`, as reports print it.
  [[nodiscard]] std::string value_text(const State& state, std::size_t variable) const;
};

/// A result in which each question of `ask` (see `Options::ask`) is undecided, for a test that could not be
/// checked in time.
Result undecided_result(const std::vector<std::string>& ask, bool is_program = false);

}  // namespace fenceline
