#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace fenceline {

/// Which workgroups (or subgroups) are promised progress.
enum class Scheduler { Fair, Obe, Hsa, HsaObe, Lobe, Unfair };

/// The command line's names of the schedulers, in the order of the enumeration.
inline constexpr std::array<std::string_view, 6> scheduler_names = {"fair",    "obe",  "hsa",
                                                                    "hsa-obe", "lobe", "unfair"};

inline constexpr int largest_subgroup_size = 128;

enum class Engine {
  Auto,     ///< Picks among the others, by the shape of the test and by budgets of work.
  Z3,       ///< Answers everything.
  Direct,   ///< Never starts Z3, and throws `Error` for a test that it cannot decide.
  Explore,  ///< Runs each execution once. Throws `Error` for a test or a model that it cannot take.
};

/// The command line's names of the engines, in the order of the enumeration.
inline constexpr std::array<std::string_view, 4> engine_names = {"auto", "z3", "direct", "explore"};

/// The ways in which `Engine::Explore` leaves out executions that can show nothing new. The answers are the
/// same without them: they can be turned off so that this can be tested.
struct Reductions {
  /// A thread does not wait on a value that has been overwritten for good.
  bool waiting = true;
  /// A compare-exchange that has failed is not tried against later writes, where no value comes back.
  bool confirming = true;
  /// Threads that nothing tells apart are tried in one order.
  bool symmetry = true;
  /// Updates that commute, and whose results nobody uses, are tried in one order.
  bool commuting = true;
};

/// Share `index` of `count`, from 1.
struct Part {
  std::size_t index = 1;
  std::size_t count = 1;
};

/// What a running check is doing.
struct Progress {
  std::string_view question;
  /// The events of the unrolled program; 0 under `Engine::Explore`.
  std::size_t events = 0;
  /// The final states found so far.
  std::size_t states = 0;
  /// The executions that `Engine::Explore` has run in its present search, the seconds that those took, and a
  /// rough estimate of how many there are. All are 0 under another engine.
  std::uint64_t executions = 0;
  double seconds = 0;
  double estimated_executions = 0;
};

struct Options {
  /// The questions: `states`, `holds`, `assert_fails`, `memory_error`, `hang`, `deadlock_prone`,
  /// `executions`, `queries`, or a flag of the model such as `race`. Empty means all that apply, except
  /// `executions`.
  std::vector<std::string> ask;
  /// Without this or `ask`, the search of a real program ends at its first violation, and the rest is
  /// `Verdict::Unknown`. A large GPU test then gets a budget of work for the rest.
  bool keep_going = false;

  // What may be assumed of the hardware. Where one is unset, the test's own `Key=value` line says it, or else
  // a verdict assumes only what the test's language promises.

  /// By default `Obe` for CUDA and GLSL, and `Fair` for the rest.
  std::optional<Scheduler> scheduler;
  /// By default `Fair`.
  std::optional<Scheduler> subgroup_scheduler;
  /// Whether lanes of a subgroup that disagree at a branch run one arm after the other. By default a GLSL
  /// verdict holds either way, and other tests have independent lanes.
  std::optional<bool> lockstep;
  /// By default a GLSL verdict holds for 4, 8, 16, 32, 64 and 128, and other tests have 32.
  std::optional<int> subgroup_size;
  /// For a GPU test that ends, also work out which promises of progress it needs (`Result::needs`).
  bool survey_progress = true;

  /// The most times that any loop is unrolled. Unset, unrolling deepens by itself.
  std::optional<int> bound;
  /// The listing of states stops here. Verdicts do not depend on it.
  std::size_t max_states = 100'000;
  /// What is undecided after this long is `Verdict::Unknown`.
  std::optional<std::chrono::duration<double>> timeout;
  /// The timeout counts from here, so that several calls can share it. Unset, it counts from the call.
  std::optional<std::chrono::steady_clock::time_point> started;
  /// What is undecided once the process holds this many bytes is `Verdict::Unknown`.
  std::optional<std::size_t> max_memory;
  /// A stop request ends the check as a timeout does.
  std::stop_token cancel;
  /// Called now and then, on the checking thread.
  std::function<void(const Progress&)> progress;

  Engine engine = Engine::Auto;
  /// Off, the engines use no bounds from the axioms, no symmetry, no value domains, no pruning of
  /// partial executions and no `reductions`. The answers are the same: this is for testing the optimisations.
  bool optimise = true;
  Reductions reductions;

  /// How many threads one search of `Engine::Explore` may use. The result is the same for any number.
  unsigned threads = 1;
  /// Search only this share of the executions, with `Engine::Explore`. No verdict is then proved.
  std::optional<Part> part;
  /// Run only so many random executions, with `Engine::Explore`. No verdict is then proved.
  std::optional<std::uint64_t> sample;
  std::uint64_t seed = 0;

  /// What remains of the timeout now. It is negative once the timeout has passed.
  [[nodiscard]] std::optional<std::chrono::duration<double>> time_left() const {
    if (!timeout || !started) return timeout;
    return *timeout - (std::chrono::steady_clock::now() - *started);
  }
};

}  // namespace fenceline
