#include "grid/search/judge.hpp"

#include <fmt/format.h>

#include <numeric>

#include "questions/schedulers.hpp"
#include "support/limits.hpp"

namespace fenceline::grid {
namespace {

using namespace questions;
using Status = Thread::Status;

bool anything(cat::Evaluator& /*unused*/) { return true; }

Fate fate_of(const Thread& thread) {
  switch (thread.status) {
    case Status::Idle:
      return Fate::Idle;
    case Status::Meeting:
      return Fate::Blocked;
    case Status::Awaiting:
      return thread.has_started || thread.is_copy() ? Fate::Blocked : Fate::Unstarted;
    case Status::Stepped:
    case Status::Parked:
      return Fate::Parked;
    case Status::Halted:
      return Fate::Preempted;
    case Status::Quit:
      return Fate::Quit;
    case Status::Ended:
      return Fate::Ended;
    default:
      return Fate::Bound;
  }
}

bool is_about(const Question& question, const Suspicion& suspicion) {
  if (suspicion.reason.empty()) return std::holds_alternative<RaisesFlag>(question);
  const auto* const fails = std::get_if<FailsAssertion>(&question);
  return fails != nullptr && fails->is_memory_error == (suspicion.failure == FailureKind::Memory);
}

}  // namespace

Judge::Judge(const Subject& subject, Notes& notes, Inquiry& inquiry, std::vector<Asked*> aims,
             bool lists_states)
    : subject_(subject),
      condition_(subject.task.lowered.program().condition),
      notes_(notes),
      inquiry_(inquiry),
      aims_(std::move(aims)),
      lists_states_(lists_states),
      needs_whole_runs_(subject.is_litmus || !condition_.filter.is_constant()) {}

bool Judge::has_aims() const {
  return (lists_states_ && inquiry_.wants_states()) || std::ranges::any_of(aims_, &Asked::is_open);
}

void Judge::go_back_to(Index choice) {
  std::erase_if(settled_, [&](const auto& one) { return choice == none || one.second > choice; });
}

void Judge::judge_suspicions(const State& state) {
  if (!needs_whole_runs_ && state.guesses.empty()) judge(state, {});
}

void Judge::judge_end(Machine& machine) {
  const State& state = machine.state();
  if (!state.guesses.empty()) return;
  Goal whole{.observed = observe(machine)};
  for (const Thread& thread : state.threads) whole.fates.push_back(fate_of(thread));
  gaps.insert(state.gaps.begin(), state.gaps.end());
  gaps_in_values.insert(state.gaps_in_values.begin(), state.gaps_in_values.end());
  judge(state, needs_whole_runs_ ? whole : Goal());
  const auto has = [&](Fate fate) { return std::ranges::count(whole.fates, fate) > 0; };
  for (const auto& [thread, starts] : state.cycles) whole.fates[thread] = Fate::Cycle;
  if (has(Fate::Bound) || has(Fate::Quit) || (state.has_hidden_race && state.first_reordering != none))
    return;
  // A thread may only seem to wait, since it reads memory that races and was not watched.
  if (has(Fate::Idle) && state.has_hidden_race) return;
  if (has(Fate::Cycle)) return judge_cycles(state, whole);
  if (has(Fate::Idle) || has(Fate::Blocked)) return judge_stuck_threads(state, whole);
  if (!has(Fate::Preempted) && !has(Fate::Parked)) judge_final_state(state, whole);
}

std::vector<Value> Judge::observe(Machine& machine) const {
  const State& state = machine.state();
  std::vector<Value> values;
  for (const Observable& one : condition_.observed) {
    Word word;
    if (!one.thread) {
      word = machine.final_value(one.address, one.type.bytes());
    } else if (const auto returned = state.returned.find(*one.thread); returned != state.returned.end()) {
      word = returned->second[values.size()];
    }
    values.push_back(wrap(static_cast<Value>(word.bits), one.type));
  }
  return values;
}

void Judge::judge(const State& state, Goal goal) {
  // A race is often why a thread reads memory too early, so races go before the first memory error.
  std::vector<std::size_t> indices(state.suspicions.size());
  std::iota(indices.begin(), indices.end(), 0);
  const auto is_race = [&](std::size_t index) { return state.suspicions[index].reason.empty(); };
  const auto memory_error = std::ranges::find_if(indices, [&](std::size_t index) {
    return !is_race(index) && state.suspicions[index].failure == FailureKind::Memory;
  });
  std::stable_partition(memory_error, indices.end(), is_race);
  for (const std::size_t index : indices) {
    const Suspicion& suspicion = state.suspicions[index];
    if (settled_.contains(index)) continue;
    goal.suspicion = &suspicion;
    if (suspicion.failure == FailureKind::Unsupported) judge_refusal(state, goal);
    bool is_settled = !goal.is_whole() && !state.has_guessed && suspicion.failure != FailureKind::Unsupported;
    for (Asked* const asked : aims_) {
      if (!asked->is_open() || !is_about(asked->question, suspicion) ||
          suspicion.failure == FailureKind::Unsupported)
        continue;
      const Verdict verdict = try_question(state, goal, *asked);
      if (verdict != Verdict::Confirmed && state.folded.contains(suspicion.key))
        notes_.lessons.unfolded.insert(suspicion.key);
      is_settled = is_settled &&
                   (verdict == Verdict::Confirmed ||
                    (verdict == Verdict::RefutedForGood && notes_.lessons.unfolded.contains(suspicion.key)));
    }
    if (is_settled) settled_[index] = suspicion.choices;
  }
}

Judge::Verdict Judge::try_question(const State& state, const Goal& goal, Asked& asked) {
  const auto answers = [&](cat::Evaluator& evaluator) {
    return is_witness(asked.question, condition_, evaluator);
  };
  const auto races = [&](cat::Evaluator& evaluator) {
    return !raising_pairs({name_of(QuestionKind::Race)}, evaluator, 1).empty();
  };
  const bool needs_race = goal.suspicion != nullptr && goal.suspicion->rival;
  return try_goal(
      state, goal, needs_race ? Orders::Test(races) : anything,
      [&](cat::Evaluator& evaluator) { return answers(evaluator) && (!needs_race || races(evaluator)); },
      [&](const Execution& execution) { inquiry_.answer_yes(asked, execution); });
}

Judge::Verdict Judge::try_goal(const State& state, const Goal& goal, const Orders::Test& survives,
                               const Orders::Test& accepts,
                               const std::function<void(const Execution&)>& act) {
  const Slice slice(subject_, state, goal);
  if (slice.events() > limits::gpu_witness_events && !subject_.is_litmus) {
    gaps.insert(fmt::format("an execution may show a fault, but rests on more than the limit of {} events",
                            limits::gpu_witness_events));
    return Verdict::RefutedForGood;
  }
  Witness witness(subject_, state, notes_, goal, slice);
  const Index last_tick = goal.is_whole() ? none : goal.suspicion->spot.tick;
  Orders orders(subject_, state, witness, last_tick);
  Orders::Outcome outcome = orders.find(survives, accepts);
  if (outcome == Orders::Outcome::None && goal.suspicion != nullptr && goal.suspicion->rival &&
      witness.detach_copies()) {
    const auto has_only_that_race = [&](cat::Evaluator& evaluator) {
      const auto is_racer = [&](std::size_t id) { return std::ranges::count(witness.racers, id) > 0; };
      const std::vector<cat::Fact> pairs = raising_pairs({name_of(QuestionKind::Race)}, evaluator);
      const auto count = std::ranges::count_if(
          pairs, [&](const cat::Fact& pair) { return is_racer(pair.from) && is_racer(pair.to); });
      if (count > 0 && std::cmp_less(count, pairs.size()))
        gaps.insert("two accesses are ordered only through an asynchronous copy, and may race");
      return count > 0 && std::cmp_equal(count, pairs.size()) && accepts(evaluator);
    };
    outcome = Orders(subject_, state, witness, last_tick).find(survives, has_only_that_race);
  }
  if (outcome == Orders::Outcome::Found && state.has_guessed) {
    witness.add_dependencies();
    outcome = Orders(subject_, state, witness, last_tick).find(survives, accepts);
    if (outcome == Orders::Outcome::None)
      gaps.insert(
          "an execution needs load buffering across a dependency, which a compiler may or may not remove");
  }
  if (outcome == Orders::Outcome::Found) {
    const std::shared_ptr<const void> earlier = std::exchange(last_storage_, witness.execution.storage);
    act(witness.execution);
    return Verdict::Confirmed;
  }
  if (outcome == Orders::Outcome::GaveUp)
    gaps.insert("an execution has too many orders of its writes and fences to try them all");
  // An order that was left out may do what this one does not.
  for (const Index id : witness.ids) {
    if (id == none || !state.log.events[id].is_access()) continue;
    const Cell& cell = state.log.cells[state.log.access(id).cell];
    if (cell.has_shortcut || state.log.access(id).commutes) notes_.lessons.exact.insert(cell.address);
  }
  return orders.has_one_coherence() ? Verdict::RefutedForGood : Verdict::Refuted;
}

void Judge::judge_refusal(const State& state, const Goal& goal) {
  const Suspicion& refusal = *goal.suspicion;
  const auto refuse = [&](const Execution& execution) {
    const Source& source = *subject_.task.lowered.program().source;
    if (subject_.is_litmus) throw source.error(execution.failures.front().origin->span, refusal.reason);
    const bool is_on_host = state.threads[refusal.spot.thread].is_on_host;
    const Image& image = subject_.image(is_on_host);
    const machine::PlaceId place =
        own_place(image, subject_.stack_at(is_on_host, refusal.spot.at, refusal.spot.path));
    if (place == machine::no_id || image.places[place].frame.line == 0)
      throw Error(refusal.reason, {source.name()});
    const Frame& frame = image.places[place].frame;
    throw Error(refusal.reason, {frame.file, frame.line, std::max(frame.column, 1)});
  };
  try_goal(state, goal, anything, anything, refuse);
  if (state.folded.contains(refusal.key)) notes_.lessons.unfolded.insert(refusal.key);
}

/// Each thread may repeat its last iteration, or its last few.
void Judge::judge_cycles(const State& state, Goal goal) {
  constexpr std::size_t longest = 3;
  constexpr std::size_t most_tries = 27;
  for (std::size_t number = 0; number < most_tries; ++number) {
    std::size_t digits = number;
    for (const auto& [thread, starts] : state.cycles) {
      const std::size_t count = std::min(longest, starts.size());
      goal.cycles[thread] = starts[digits % count];
      digits /= count;
    }
    if (digits > 0) return;
    judge_stuck_threads(state, goal);
  }
}

void Judge::judge_stuck_threads(const State& state, Goal goal) {
  const std::vector<Fate> fates = goal.fates;
  notes_.is_well_behaved &= state.has_withheld || std::ranges::count(fates, Fate::Preempted) > 0;
  for (Asked* const asked : aims_) {
    const auto* const hangs = std::get_if<Hangs>(&asked->question);
    goal.fates = fates;
    const bool applies = hangs != nullptr ? keeps_promises(state, goal.fates, hangs->promises)
                         : std::holds_alternative<Blocks>(asked->question)
                             ? std::ranges::count(fates, Fate::Blocked) > 0
                             : std::holds_alternative<Reorders>(asked->question) && state.has_withheld;
    if (applies && asked->is_open() && (hangs == nullptr || !state.has_withheld))
      try_question(state, goal, *asked);
  }
}

/// A thread that waits in a workgroup with one that is halted could be halted too.
bool Judge::keeps_promises(const State& state, std::vector<Fate>& fates, const Promises& promises) const {
  if (std::ranges::count(fates, Fate::Preempted) == 0) return true;
  TestLayout layout;
  Execution execution{.layout = &layout};
  std::set<Index> groups;
  for (Index id = 0; id < fates.size(); ++id) {
    layout.threads.push_back({.placement = subject_.is_litmus
                                               ? subject_.task.lowered.layout().threads[id].placement
                                               : state.placement_of(id)});
    execution.threads.push_back({.fate = fates[id], .has_started = state.threads[id].has_started});
    if (fates[id] == Fate::Preempted) groups.insert(state.threads[id].group);
  }
  if (questions::keeps_promises(execution, promises)) return true;
  for (Index id = 0; id < fates.size(); ++id) {
    if (loops(fates[id]) && groups.contains(state.threads[id].group))
      execution.threads[id].fate = fates[id] = Fate::Preempted;
  }
  return questions::keeps_promises(execution, promises);
}

void Judge::judge_final_state(const State& state, const Goal& goal) {
  const auto is_true = [&](const Expr& expression) { return expression.evaluate(goal.observed) != 0; };
  if (lists_states_ && inquiry_.wants_states() && is_true(condition_.filter) &&
      !states_.contains(goal.observed)) {
    try_goal(state, goal, anything, anything, [&](const Execution& execution) {
      states_.insert(goal.observed);
      inquiry_.add_state(execution);
    });
  }
  for (Asked* const asked : aims_) {
    const auto* const ends = std::get_if<Ends>(&asked->question);
    if (ends != nullptr && asked->is_open() && (!ends->is_filtered || is_true(condition_.filter)) &&
        (!ends->proposition || is_true(condition_.proposition) == *ends->proposition))
      try_question(state, goal, *asked);
  }
}

}  // namespace fenceline::grid
