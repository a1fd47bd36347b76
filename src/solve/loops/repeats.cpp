// A repeat is an iteration that comes back to the state it started in. It can be taken out of an execution
// unless some event notices it (see `Notice`). So a smallest execution with a given outcome has only repeats
// that are noticed.
//
// Suppose that such an execution has more than N noticed repeats of a loop, and build it up an event at a
// time. One event notices at most one repeat of a loop, so at some point exactly N + 1 are noticed. With the
// unnoticed repeats taken out, that prefix fits in an unrolling that has a few repeats to spare. So if no
// execution of that unrolling has more than N noticed repeats, none has at any depth.
//
// Repeats that notice each other can keep each other in an execution without end. They get no proof.

#include "solve/loops/repeats.hpp"

#include <algorithm>
#include <set>

#include "solve/goals/goals.hpp"
#include "solve/loops/notice.hpp"

namespace fenceline::solve {
namespace {

using graph::never;
using graph::Repeat;

/// With more noticed repeats than this, the unrolling would be too deep to be worth trying.
constexpr int most_noticed = 8;

/// One run of a loop: its thread, and its iterations with the last left at 0.
using Run = std::pair<ThreadId, graph::Iterations>;

Run run_of(ThreadId thread, graph::Iterations iterations) {
  iterations.back().second = 0;
  return {thread, std::move(iterations)};
}

/// For each iteration that may be a repeat, in the run of the loop that ends at `stop`, whether it is one.
std::vector<Term> repeats_before(const graph::EventGraph& graph, const Stop& stop) {
  const Run run = run_of(stop.thread, stop.iterations);
  std::vector<Term> repeats;
  for (const Repeat& repeat : graph.waiting.repeats) {
    if (repeat.thread == stop.thread && run_of(repeat.thread, repeat.iterations) == run)
      repeats.push_back(repeat.when);
  }
  return repeats;
}

class RepeatCount {
 public:
  RepeatCount(const Context& context, Solver& solver)
      : context_(context),
        solver_(solver),
        graph_(solver.graph()),
        terms_(graph_.terms),
        is_idle_(graph_.events.size(), never),
        is_repeated_(graph_.events.size(), never) {
    for (const Stop& stop : graph_.stops) {
      for (std::size_t id = stop.first_event; id < stop.end_event && stop.fate == Fate::Idle; ++id)
        is_idle_[id] = terms_.either(is_idle_[id], stop.when);
    }
    for (const Repeat& repeat : graph_.waiting.repeats) {
      for (std::size_t id = repeat.first_event; id < repeat.end_event; ++id)
        is_repeated_[id] = terms_.either(is_repeated_[id], repeat.when);
    }
  }

  std::optional<int> run() {
    solver_.tighten();
    if (!find_noticers() || context_.find(solver_, terms_.any(noticed_by_repeats_))) return std::nullopt;
    // The argument above adds one event at a time, but a cycle of values out of thin air can appear only all
    // at once. If the model allows those, the count starts from the number of steps that could notice a
    // repeat.
    int noticed = context_.model.properties.no_thin_air
                      ? 0
                      : static_cast<int>(steps_among(noticers_outside_repeats(), 0, graph_.steps.size()));
    while (noticed <= most_noticed && context_.find(solver_, more_are_noticed_than(noticed))) ++noticed;
    if (noticed > most_noticed) return std::nullopt;
    // Leave room for one more repeat: the first that is one too many, or one that itself races or fails. A
    // repeat that an idle iteration sees can serve as that, unless repeats may clash with a wait.
    const int seen = seen_by_idle_iterations();
    return noticed + final_values() + (seen == 0 || may_clash_with_a_wait() ? seen + 1 : seen);
  }

 private:
  bool find_noticers() {
    Notice notice(solver_);
    for (const Repeat& repeat : graph_.waiting.repeats) {
      const std::optional<Notice::Noticers> noticers = notice.noticers(repeat);
      if (!noticers) return false;
      std::vector<Term> by_others;
      std::vector<Term> by_repeats;
      for (const auto& [event, when] : *noticers) {
        noticers_.insert(event);
        const Term counts = terms_.both(when, terms_.negation(is_idle_[event]));
        by_others.push_back(terms_.both(counts, terms_.negation(is_repeated_[event])));
        by_repeats.push_back(terms_.both(counts, is_repeated_[event]));
      }
      const Term is_noticed = terms_.both(repeat.when, terms_.any(std::move(by_others)));
      noticed_[run_of(repeat.thread, repeat.iterations)].push_back(is_noticed);
      noticed_by_repeats_.push_back(
          terms_.all({repeat.when, terms_.negation(is_noticed), terms_.any(std::move(by_repeats))}));
    }
    return true;
  }

  Term more_are_noticed_than(int count) {
    std::vector<Term> ways;
    for (const auto& [run, repeats] : noticed_) ways.push_back(more_than(terms_, repeats, count));
    return terms_.any(std::move(ways));
  }

  [[nodiscard]] std::set<std::size_t> noticers_outside_repeats() const {
    std::set<std::size_t> outside = noticers_;
    std::erase_if(outside, [&](std::size_t event) { return is_repeated_[event] != never; });
    return outside;
  }

  /// How many of the steps from `first` to `end` have one of `events`.
  [[nodiscard]] std::size_t steps_among(const std::set<std::size_t>& events, std::size_t first,
                                        std::size_t end) const {
    return std::count_if(graph_.steps.begin() + first, graph_.steps.begin() + end,
                         [&](const graph::Step& step) {
                           return events.lower_bound(step.first_event) != events.lower_bound(step.end_event);
                         });
  }

  /// How many repeats can be noticed by idle iterations. Only a thread's last idle iteration stays in an
  /// execution, so each thread counts for its idle iteration with the most steps that may notice one.
  [[nodiscard]] int seen_by_idle_iterations() const {
    std::map<ThreadId, std::size_t> most;
    for (const Stop& stop : graph_.stops) {
      if (stop.fate == Fate::Idle)
        most[stop.thread] =
            std::max(most[stop.thread], steps_among(noticers_, stop.first_step, stop.end_step));
    }
    int total = 0;
    for (const auto& [thread, count] : most) total += static_cast<int>(count);
    return total;
  }

  /// Whether a repeat that no waiter sees may still race with one, or be withheld from one.
  [[nodiscard]] bool may_clash_with_a_wait() const {
    bool may_race = false;
    for (const cat::Check& flag : context_.model.flags) {
      if (kind_of(flag.name) != QuestionKind::Race) continue;
      solver_.bounds().may(flag.node).for_each([&](std::size_t a, std::size_t b) {
        may_race = may_race || (is_idle_[a] != never && is_repeated_[b] != never) ||
                   (is_idle_[b] != never && is_repeated_[a] != never);
      });
    }
    return may_race || std::ranges::any_of(graph_.stops, [&](const Stop& stop) {
             const auto is_before = [&](const Repeat& repeat) {
               return repeat.thread == stop.thread &&
                      !repeat.iterations.back().first->contains(stop.instruction) &&
                      repeat.end_event <= stop.first_event;
             };
             return (stop.fate == Fate::Idle || stop.fate == Fate::Asleep) &&
                    std::ranges::any_of(graph_.waiting.repeats, is_before);
           });
  }

  /// How many cells that the condition names a repeat may store to. The repeat with the last store to each
  /// has to stay too.
  [[nodiscard]] int final_values() const {
    return static_cast<int>(
        std::ranges::count_if(graph_.program().condition.observed, [&](const Observable& observed) {
          for (std::size_t id = 0; id < graph_.events.size() && !observed.thread; ++id) {
            const Event& event = graph_.events[id];
            if (event.is_write() && !event.partner && is_repeated_[id] != never &&
                event.may_access(observed.address))
              return true;
          }
          return false;
        }));
  }

  const Context& context_;
  Solver& solver_;
  graph::EventGraph& graph_;
  graph::Terms& terms_;
  /// For each event, whether it is in an idle iteration; and whether it is in a repeat.
  std::vector<Term> is_idle_;
  std::vector<Term> is_repeated_;
  /// The events that may notice some repeat.
  std::set<std::size_t> noticers_;
  /// For each repeat of each run, whether an event outside all repeats notices it.
  std::map<Run, std::vector<Term>> noticed_;
  /// For each repeat, whether it is noticed, but only by events in other repeats.
  std::vector<Term> noticed_by_repeats_;
};

}  // namespace

std::optional<int> repeats_that_matter(const Context& context, Solver& solver) {
  return RepeatCount(context, solver).run();
}

Term repeats_more_than(graph::EventGraph& graph, const Stop& stop, int count) {
  return more_than(graph.terms, repeats_before(graph, stop), count);
}

}  // namespace fenceline::solve
