#include "explore/proofs.hpp"

#include <fmt/format.h>

#include "cat/middles.hpp"
#include "machine/constants.hpp"

namespace fenceline::explore {
namespace {

using questions::FailsAssertion;
using questions::Hangs;
using questions::Question;
using questions::RaisesFlag;
using questions::Reorders;

// How far the plans go, unless the user gives a bound.
constexpr Value first_depth = 12;
constexpr Value greatest_depth = 3072;
constexpr std::uint32_t most_repeats = 8;
constexpr std::uint32_t most_repeats_in_a_livelock = 4;
/// Guesses can feed each other without end.
constexpr std::size_t most_guesses_of_a_read = 16;

/// Whether a fault is reported for some threads and not for their twins.
bool tells_threads_apart(const Question& question) {
  const auto* const flag = std::get_if<RaisesFlag>(&question);
  const auto* const assertion = std::get_if<FailsAssertion>(&question);
  return (flag != nullptr && flag->counts) || (assertion != nullptr && assertion->counts);
}

bool has_filter(const Subject& subject) { return !subject.condition().filter.is_constant(); }

/// Whether the updates that may be taken to commute could raise the flag among themselves.
bool is_raised_by_updates(const Subject& subject, const FlagWatch& flag) {
  Labels labels = 0;
  for (std::size_t id = 0; id < subject.code.labels.size(); ++id)
    labels |= Labels{subject.code.labels[id].tags.has(Tag::Rmw)} << id;
  for (std::size_t label = 0; label < subject.code.labels.size(); ++label) {
    if (has(labels, label) && (flag.partners_of(label) & labels) != 0) return true;
  }
  return false;
}

/// Whether the code alone shows that no assertion can fail.
bool never_fails(const Subject& subject) {
  const machine::Code& code = subject.code;
  if (code.has(Opcode::Check) || subject.has_barriers || subject.has_lives || subject.has_special_memory)
    return false;
  for (std::size_t thread = 0; thread < code.threads.size(); ++thread) {
    const machine::Constants constants(code, thread);
    const auto may_miss = [&](const machine::Instruction& one) {
      return is_access(one.op) && code.memory.find(constants.value(one.a).value_or(0)) == machine::no_cell;
    };
    if (std::ranges::any_of(code.function_of(thread).code, may_miss)) return false;
  }
  return true;
}

void allow_for(const Question& question, const Subject& subject, Plan& plan) {
  Reductions& reductions = plan.reductions;
  if (tells_threads_apart(question)) reductions.symmetry = false;
  if (std::holds_alternative<Reorders>(question)) plan.keeps_stale_waits = true;
  const auto* const ending = std::get_if<questions::Ends>(&question);
  if (ending != nullptr && ending->races) reductions.commuting = false;
  const auto* const flag = std::get_if<RaisesFlag>(&question);
  // A filter speaks of final values, so a fault in an idle iteration counts only if the thread goes on.
  if (has_filter(subject) && (flag != nullptr || std::holds_alternative<FailsAssertion>(question)))
    plan.continues_every_loop = true;
  const FlagWatch* const watch = flag != nullptr ? subject.rules->find_flag(flag->name) : nullptr;
  if (watch == nullptr) return;
  plan.looks_for_races = true;
  if (!watch->is_about_conflicts) plan.continues_every_loop = true;
  if (!watch->is_about_conflicts) reductions.waiting = false;
  if (!watch->is_about_conflicts || is_raised_by_updates(subject, *watch)) reductions.commuting = false;
}

/// Whether an execution may be allowed only because of its idle iterations, which the search leaves out.
bool may_need_idle_iterations(const Subject& subject, const Gaps& gaps) {
  if (subject.properties().closed_under_removal) return false;
  Labels of_accesses = 0;
  for (const CellUse& use : gaps.cells) of_accesses |= use.idle_labels;
  std::vector<Tags> all;
  std::vector<Tags> idle;
  for (const EventLabel& label : subject.code.labels) {
    if (has(of_accesses, all.size()) || label.tags.has(Tag::Fence)) idle.push_back(label.tags);
    all.push_back(label.tags);
  }
  return may_need_middles(subject.task.model, subject.task.model.axioms, all, idle);
}

}  // namespace

bool is_ruled_out_by_the_code(const Subject& subject, const Question& question) {
  if (subject.is_program()) return false;
  const auto* const flag = std::get_if<RaisesFlag>(&question);
  if (flag != nullptr) return subject.rules->is_never_raised(flag->name);
  return std::holds_alternative<FailsAssertion>(question) && never_fails(subject);
}

Plan first_plan(const Subject& subject, const Goals& goals) {
  const Options& options = subject.task.options;
  Plan plan{.limits = {options.bound.value_or(first_depth)}, .reductions = options.reductions};
  if (options.bound) plan.limits.any = *options.bound;
  Reductions& reductions = plan.reductions;
  if (!options.optimise || subject.task.prefix) reductions = {false, false, false, false};
  if (goals.wants_count || goals.each != nullptr || options.sample)
    reductions.symmetry = reductions.commuting = false;
  // These rely on every graph that passes the steps' checks being allowed.
  if (!subject.rules->are_exact()) reductions.waiting = reductions.commuting = false;
  if (!subject.rules->keep_updates_whole()) reductions.commuting = reductions.confirming = false;
  if (subject.has_unsequenced || !subject.properties().closed_under_removal || subject.cpu_model != nullptr)
    reductions.commuting = false;
  if (subject.twins.empty()) reductions.symmetry = false;
  for (const Question* const question : goals.questions) {
    if (question != nullptr) allow_for(*question, subject, plan);
  }
  // The model might forbid the execution in which a thread goes on, and allow the one in which it stops.
  plan.continues_every_loop = plan.continues_every_loop && subject.rules->are_exact();
  reductions.confirming = reductions.confirming && reductions.waiting && !options.sample;
  if (options.sample) plan.limits.repeats = most_repeats;
  if (options.sample) plan.limits.open = options.bound.value_or(greatest_depth);
  return plan;
}

std::string Proofs::line_of(const Origin* origin) const {
  return fmt::format("line {}", subject_.layout().source->line(origin->span));
}

std::string Proofs::place_of(const Gaps::Cut& cut) const {
  return cut.origin != nullptr ? "on " + line_of(cut.origin) : "at " + cut.place;
}

std::string Proofs::why_cut(const Gaps::Cut& cut) const {
  if (!cut.why.empty()) return fmt::format("a thread {}, and the search stopped {}", cut.why, place_of(cut));
  return fmt::format("the loop {} can run more than {} time{}, and the search stopped there (see --bound)",
                     place_of(cut), cut.iterations, cut.iterations == 1 ? "" : "s");
}

std::string Proofs::why_undecided() const {
  return fmt::format(
      "whether a compiler can remove a dependency on the read on {} takes Z3 to decide (see --engine)",
      line_of(gaps_.undecided_dependency));
}

bool Proofs::covers_repeats(std::uint32_t noticed) const {
  return !gaps_.repeat ||
         (!plan_.expects_repeats_to_end && noticed < plan_.limits.repeats && subject_.rules->are_exact() &&
          subject_.properties().closed_under_removal && (plan_.guesses.empty() || subject_.is_program()));
}

// The guesses that one execution needs have an order, in which each value depends only on earlier ones. So
// each takes one more search to find, or two if its own read must guess to make way for the write. Values
// that are still new after that come out of thin air.
bool Proofs::has_all_guesses() const {
  const auto is_known = [&](const auto& guesses) { return plan_.guesses.contains(guesses.first); };
  return gaps_.guesses.empty() || (!subject_.is_program() && plan_.generations > 2 * gaps_.most_guessers &&
                                   std::ranges::all_of(gaps_.guesses, is_known));
}

bool Proofs::is_void() const {
  return gaps_.needs_order || gaps_.sinking_writes.is_false() || gaps_.repeated_writes.is_false() ||
         gaps_.hazards.is_false() || std::ranges::any_of(gaps_.cells, [](const CellUse& use) {
           return use.needs_order() || (use.relied_on & use.refuted) != 0;
         });
}

std::string Proofs::why_not_all_executions() const {
  if (subject_.hidden_cycles.read != nullptr)
    return fmt::format(
        "the read on {} decides other accesses, so only Z3 is sure to find all load buffering (see --engine)",
        line_of(subject_.hidden_cycles.read));
  if (gaps_.bound) return why_cut(*gaps_.bound);
  if (!covers_repeats()) {
    return fmt::format(
        "the loop {} may go on writing without end, and the search stopped after {} iterations{}",
        place_of(*gaps_.repeat), gaps_.repeat->iterations, see_engine());
  }
  if (gaps_.has_idled && may_need_idle_iterations(subject_, gaps_))
    return "the model subtracts a relation that a waiting loop can add to, so it may matter how often the "
           "loop goes round";
  if (!gaps_.omission.empty()) return fmt::format("only some of the values of {} were tried", gaps_.omission);
  if (gaps_.counter_uses.may_have_skipped_a_phase())
    return "a loop that writes tests the clock in several ways, and the times between them were not tried";
  if (gaps_.undefined_value != nullptr)
    return fmt::format("a value on {} can be anything, and only Z3 tries them all (see --engine)",
                       line_of(gaps_.undefined_value));
  if (gaps_.has_undefined_result)
    return "a final value can be anything, and only Z3 tries them all (see --engine)";
  if (gaps_.has_written_back && !subject_.rules->keep_updates_whole())
    return "a failed atomic operation in a waiting loop writes its value back, and can undo a write that it "
           "is not atomic with; so no \"no\" is proved";
  if (gaps_.may_end_in_a_circle)
    return "a barrier may wait for a thread that is in a loop, and what follows takes Z3 to decide (see "
           "--engine)";
  if (!has_all_guesses())
    return subject_.is_program()
               ? "load buffering keeps leading to new values; rc11 is a model that has none"
               : "load buffering keeps leading to new values, which takes Z3 to decide (see --engine)";
  return is_void() ? "the search has left out executions that have turned out to matter" : "";
}

std::string Proofs::why_not_all_states(const StateSet& found) const {
  const bool is_decided = std::ranges::all_of(gaps_.undecided_states,
                                              [&](const FinalState& state) { return found.contains(state); });
  return is_decided ? why_not_all_executions() : why_undecided();
}

std::string Proofs::why_not_counted() const {
  if (gaps_.is_count_undecided) return why_undecided();
  if (gaps_.repeat && covers_repeats())
    return "a loop can repeat its writes any number of times, so the executions have no number";
  return why_not_all_executions();
}

std::string Proofs::why_not_absent(std::size_t goal, const Question& question) const {
  const auto* const flag = std::get_if<RaisesFlag>(&question);
  if (gaps_.undecided_goals.contains(goal)) return why_undecided();
  if (std::string why = why_not_all_executions(); !why.empty()) return why;
  Plan wider{.continued_cells = plan_.continued_cells, .watched_cells = plan_.watched_cells};
  watch_cells(question, wider);
  const bool is_fault = flag != nullptr || std::holds_alternative<FailsAssertion>(question);
  if (wider.continued_cells != plan_.continued_cells || wider.watched_cells != plan_.watched_cells ||
      (is_fault && has_filter(subject_) && gaps_.has_idled && !plan_.continues_every_loop))
    return "a waiting loop may race or fail in a round that the search has left out";
  const auto lacks = [&](std::string_view relation, std::string_view need) {
    return fmt::format("{} defines no '{}', which {} needs", subject_.task.model.name, relation, need);
  };
  const cat::Properties& properties = subject_.properties();
  if (flag != nullptr) return why_not_absent(*flag);
  if (const auto* const hang = std::get_if<Hangs>(&question))
    return subject_.has_waits && !properties.has_happens_before ? lacks("hb", "atomic::wait")
                                                                : why_not_absent(*hang);
  if (std::holds_alternative<FailsAssertion>(question) && subject_.has_lives &&
      !properties.has_happens_before)
    return lacks("hb", "the check of a local variable's life");
  if (!std::holds_alternative<Reorders>(question)) return "";
  if (!properties.has_ordered && (gaps_.has_idled || gaps_.repeat || subject_.has_waits))
    return lacks("ordered", name_of(QuestionKind::DeadlockProne));
  if (gaps_.has_unsure_wait)
    return "whether an iteration of a loop can wait takes Z3 to decide (see --engine)";
  return gaps_.repeat && (gaps_.may_reorder || !covers_repeats(gaps_.most_noticed_by_any))
             ? "threads may keep changing memory for ever, and no reordering was found among them, nor ruled "
               "out"
             : "";
}

std::string Proofs::why_not_absent(const RaisesFlag& flag) const {
  if (subject_.rules->is_never_raised(flag.name)) return "";
  const FlagWatch& watch = *subject_.rules->find_flag(flag.name);
  if (watch.is_about_conflicts || (!gaps_.has_idled && !gaps_.repeat)) return "";
  return fmt::format("a loop can go round any number of times, and '{}' may depend on how often", flag.name);
}

std::string Proofs::why_not_absent(const Hangs& hang) const {
  const bool can_get_stuck = gaps_.has_idled || gaps_.repeat || subject_.has_barriers || subject_.has_waits;
  if (hang.promises.lockstep && can_get_stuck) return "only Z3 runs lanes in lockstep (see --engine)";
  if (subject_.has_rival_sleepers)
    return "only Z3 tries each sleeper that a notify_one may pick (see --engine)";
  return gaps_.repeat && (gaps_.may_hang || !covers_repeats(gaps_.most_noticed_by_any))
             ? "threads may keep changing memory for ever, and no hang was found among them, nor ruled out"
             : "";
}

// Some gaps take two things, which two parts might each see one of. So one of the two must be known to all.
bool Proofs::combines_with_other_parts(const Gaps& shared) const {
  const auto has_nothing_new = [](const CellUse& own, const CellUse& known) {
    return own.idle_labels == known.idle_labels && own.pruned_labels == known.pruned_labels &&
           own.commuted == known.commuted && own.relied_on == known.relied_on &&
           own.is_polled_local == known.is_polled_local;
  };
  return std::ranges::equal(gaps_.cells, shared.cells, has_nothing_new) && gaps_.guesses.empty() &&
         (plan_.expects_repeats_to_end || !gaps_.repeat || shared.repeat);
}

bool Proofs::is_short_of_iterations() const {
  return (gaps_.bound || gaps_.repeat) && gaps_.undefined_value == nullptr && gaps_.guesses.empty() &&
         plan_.guesses.empty() && !is_void();
}

void Proofs::watch_cells(const Question& question, Plan& plan) const {
  const auto* const flag = std::get_if<RaisesFlag>(&question);
  const FlagWatch* const watch = flag != nullptr ? subject_.rules->find_flag(flag->name) : nullptr;
  const auto may_race = [&](Labels idle, Labels others) {
    for (; watch != nullptr && idle != 0; idle &= idle - 1) {
      if ((watch->partners_of(std::countr_zero(idle)) & others) != 0) return true;
    }
    return false;
  };
  for (CellId cell = 0; cell < gaps_.cells.size(); ++cell) {
    const CellUse& use = gaps_.cells[cell];
    if (use.idle_labels == 0) continue;
    // An access that the waiting thread's going on leads to, and that is ordered after all its causes, is
    // ordered after the idle iteration too.
    const bool is_cleared = watch != nullptr && watch->is_cleared_by_order && plan_.guesses.empty();
    const bool must_go_on = may_race(use.idle_labels, is_cleared ? use.late_labels : use.labels) ||
                            (use.is_polled_local && std::holds_alternative<FailsAssertion>(question));
    if (must_go_on && !plan_.continues_every_loop) plan.continued_cells.insert(cell);
    if (may_race(use.pruned_labels, use.labels) || (must_go_on && plan_.reductions.waiting))
      plan.watched_cells.insert(cell);
  }
}

/// The loops of a lock-free structure end by themselves, so that is tried second. Then come more repeats that
/// may be noticed, and last the search for livelocks.
bool Proofs::allow_more_repeats(const Goals& goals, Plan& next) const {
  const bool covers_waits = covers_repeats(gaps_.most_noticed_by_any);
  bool may_be_endless = false;
  for (const Question* const question : goals.questions) {
    if (std::get_if<Hangs>(question) != nullptr)
      may_be_endless = may_be_endless || gaps_.may_hang || !covers_waits;
    if (std::get_if<Reorders>(question) != nullptr)
      may_be_endless = may_be_endless || gaps_.may_reorder || !covers_waits;
  }
  if (covers_repeats() && !may_be_endless && !goals.wants_count) return false;
  const bool are_all_noticed = plan_.limits.repeats > 2 && gaps_.most_noticed > plan_.limits.repeats;
  if (plan_.stops_after_any_repeat) {
    if (may_be_endless && plan_.limits.repeats < most_repeats_in_a_livelock) ++next.limits.repeats;
  } else if (plan_.limits.repeats == 1 || plan_.expects_repeats_to_end) {
    next.expects_repeats_to_end = !plan_.expects_repeats_to_end;
    next.limits.repeats = next.expects_repeats_to_end ? most_repeats : 2;
  } else if (plan_.limits.repeats < most_repeats && !(may_be_endless ? covers_waits : covers_repeats()) &&
             !are_all_noticed) {
    next.limits.repeats *= 2;
  } else if (may_be_endless) {
    next.stops_after_any_repeat = true;
    next.limits.repeats = 1;
  }
  return next.limits.repeats != plan_.limits.repeats;
}

std::optional<Plan> Proofs::next_plan(const Goals& goals, bool is_finished) const {
  Plan next = plan_;
  next.refuted.resize(subject_.code.memory.cells());
  next.sinking_writes.add(gaps_.sinking_writes.refuted);
  next.hazards.add(gaps_.hazards.refuted);
  next.repeated_writes.add(gaps_.repeated_writes.refuted);
  if (gaps_.needs_order) next.reductions.commuting = false;
  for (CellId cell = 0; cell < gaps_.cells.size(); ++cell) {
    if (gaps_.cells[cell].needs_order()) next.ordered_cells.insert(cell);
    next.refuted[cell] |= gaps_.cells[cell].refuted;
  }
  if (is_void()) return next;

  for (const Question* const question : goals.questions) {
    if (question != nullptr && subject_.rules->are_exact()) watch_cells(*question, next);
  }
  bool differs = next.continued_cells != plan_.continued_cells || next.watched_cells != plan_.watched_cells;
  if (gaps_.repeat && allow_more_repeats(goals, next)) differs = true;
  if (gaps_.bound && gaps_.bound->iterations >= plan_.limits.open && plan_.limits.open < greatest_depth &&
      !subject_.task.options.bound) {
    next.limits.open *= 4;
    differs = true;
  }
  if (has_all_guesses()) return differs ? std::optional(next) : std::nullopt;
  for (const auto& [place, values] : gaps_.guesses) {
    next.guesses[place].insert(values.begin(), values.end());
    if (next.guesses[place].size() > most_guesses_of_a_read) return std::nullopt;
  }
  // A search that was given up may have missed guesses of its generation.
  next.generations += static_cast<std::size_t>(is_finished && !differs);
  // A guess is for one thread.
  next.reductions.symmetry = next.reductions.commuting = next.reductions.confirming = false;
  return next;
}

}  // namespace fenceline::explore
