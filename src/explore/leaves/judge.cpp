#include "explore/leaves/judge.hpp"

#include "explore/leaves/guesses.hpp"
#include "explore/leaves/repeats.hpp"
#include "explore/programs/dependencies.hpp"
#include "explore/programs/witness.hpp"
#include "explore/search/load_buffering.hpp"
#include "explore/search/sinking.hpp"
#include "explore/search/waiting.hpp"
#include "machine/arithmetic.hpp"

namespace fenceline::explore {

using questions::Blocks;
using questions::Ends;
using questions::FailsAssertion;
using questions::RaisesFlag;

Judge::Judge(State& state, const Deadline& deadline)
    : state_(state),
      graph_(state.graph),
      subject_(state.subject),
      builder_(state),
      evaluator_(is_compiled_test() ? *subject_.cpu_model : subject_.task.model, deadline),
      cpu_(subject_.cpu_model != nullptr && state.process
               ? std::make_unique<CpuJudge>(state, builder_, *subject_.cpu_model, deadline)
               : nullptr),
      observed_(subject_.layout().observed.size()) {}

void Judge::begin(const Goals& goals) {
  goals_ = goals;
  findings_ = {};
  new_states_.clear();
}

bool Judge::look_at_leaf() {
  state_.work += 20 + 10 * state_.threads.size();
  if (!survey_stops()) return true;
  ++findings_.leaves;
  if (stops_.is_discarded) ++findings_.discarded;
  const auto is_in_graph = [&](const auto& is_such) {
    return std::ranges::any_of(state_.order, [&](Slot slot) { return is_such(graph_[slot]); });
  };
  has_guesses_ = !state_.plan.guesses.empty() &&
                 is_in_graph([](const Event& event) { return event.anchor == future_write; });
  has_commuted_ = state_.plan.reductions.commuting &&
                  is_in_graph([](const Event& event) { return event.kind == Event::Kind::Untracked; });
  const auto needs_order = [&](const Event& event) {
    return event.kind == Event::Kind::Untracked && state_.gaps.cells[event.cell].needs_order();
  };
  if (has_commuted_ && is_in_graph(needs_order)) return false;
  is_surely_allowed_ = subject_.rules->are_exact() && !has_guesses_ && !has_commuted_ && !is_compiled_test();
  if (!state_.plan.guesses.empty() && !state_.process) find_races_of_guesses(state_, scratch_);
  has_guesses_ ? look_at_fulfilments() : look_at_execution();
  const auto is_open = [](const questions::Question* question) { return question != nullptr; };
  return !findings_.refusal && (goals_.known_states != nullptr || goals_.wants_count ||
                                goals_.each != nullptr || std::ranges::any_of(goals_.questions, is_open));
}

/// Also records the gaps that the stops leave. Returns false if the leaf is outside the task's prefix.
bool Judge::survey_stops() {
  stops_ = {};
  bool is_any_waiting = false;
  for (std::size_t thread = 0; thread < state_.threads.size() && subject_.task.prefix; ++thread) {
    if (!graph_.steps(thread).empty() && graph_[graph_.steps(thread).back()].leaves_prefix) return false;
  }
  for (std::size_t thread = 0; thread < state_.threads.size(); ++thread) {
    const machine::Stop& stop = state_.threads[thread].now();
    const bool is_halted = state_.is_halted[thread] != 0;
    stops_.has_failure = stops_.has_failure || (state_.process ? stop.has_failed : stop.failures > 0);
    stops_.is_refused = stops_.is_refused || stop.is_refused;
    if ((stop.repeats > 0 || stop.op == Opcode::Repeat) && !state_.plan.expects_repeats_to_end)
      count_noticed_repeats(state_, thread);
    // Without the leap of its clock, the thread could have repeated more often.
    if (stop.leapt_at > 0 && !state_.gaps.repeat)
      state_.gaps.repeat = cut_of_program(state_, thread, stop.leapt_at - 1);
    stops_.has_quit = stops_.has_quit || stop.has_quit();
    stops_.is_discarded = stops_.is_discarded || stop.is_discarded();
    stops_.has_memory_error = stops_.has_memory_error || stop.has_memory_error;
    if ((stop.op == Opcode::End && !is_halted) || is_unstarted(state_, thread)) continue;
    stops_.all_end = false;
    if (stop.op == Opcode::Bound || (stop.op == Opcode::Repeat && !is_halted)) note_cut(thread);
    stops_.has_bound = stops_.has_bound || stop.op == Opcode::Bound;
    stops_.has_repeat = stops_.has_repeat || stop.op == Opcode::Repeat;
    if (is_halted && stop.op != Opcode::Repeat) continue;
    stops_.has_stuck = true;
    stops_.has_blocked = stops_.has_blocked || stop.op == Opcode::Depart;
    if (stop.op == Opcode::Idle) note_idle_accesses(state_, thread, false);
    if (stop.op == Opcode::Repeat && state_.process) note_sinking_writes(state_, thread);
    is_any_waiting = is_any_waiting || stop.op != Opcode::Depart;
  }
  if (stops_.has_blocked && is_any_waiting) state_.gaps.may_end_in_a_circle = true;
  return true;
}

void Judge::note_cut(std::size_t thread) {
  const machine::Thread& running = state_.threads[thread];
  const machine::Stop& stop = running.now();
  std::optional<Gaps::Cut>& cut = stop.op == Opcode::Bound ? state_.gaps.bound : state_.gaps.repeat;
  if (state_.process) {
    if (!cut && stop.ending < machine::Stop::Ending::NeedsShape &&
        !(stop.op == Opcode::Bound && is_ruled_out_on_cpu()))
      cut = cut_of_program(state_, thread, running.steps());
    return;
  }
  const machine::Loop& loop = running.function().loops[running.instruction(stop).other];
  if (!cut) cut = {running.function().sites[stop.at].origin, stop.value};
  for (const Slot slot : graph_.steps(thread)) {
    const Event& event = graph_[slot];
    if (is_write(event.op) && loop.contains(state_.stop_of(event).at))
      state_.gaps.cells[event.cell].keeps_changing = true;
  }
}

void Judge::look_at_fulfilments() {
  bool is_borne_out = false;
  for_each_fulfilment(state_, [&] {
    look_at_execution();
    is_borne_out = is_borne_out || (state_.process && standing() != Standing::Forbidden);
  });
  if (is_borne_out) find_all_races(state_, scratch_);
}

void Judge::look_at_execution() {
  standing_ = Standing::Unknown;
  if (!state_.plan.untracked_cells.empty()) return look_for_endless();
  if (stops_.is_refused && standing() != Standing::Forbidden)
    findings_.refusal = state_.process ? refusal_of_program() : builder_.refusal();
  if (findings_.refusal) return;
  if (stops_.all_end && !state_.process) look_at_ending();
  look_for_faults();
  if (stops_.has_stuck && !stops_.has_bound && !stops_.has_quit) look_for_endless();
}

// Executions.

Execution& Judge::execution_for(const ExecutionBuilder::Request& request) {
  Execution& execution = builder_.build(request);
  if (!is_compiled_test()) return execution;
  return compiled_ = compile_execution(state_, builder_).execution;
}

Judge::Standing Judge::build(std::span<const std::size_t> repeated_from) {
  const cat::Model& model = evaluator_.model();
  const bool needs_real = has_guesses_ && !state_.process && model.uses(Base::RealDependency);
  const bool wants_dependencies = needs_real || goals_.each != nullptr || model.uses(Base::Address) ||
                                  model.uses(Base::Data) || model.uses(Base::Control);
  Execution& execution = execution_for({wants_dependencies, repeated_from});
  const std::optional<std::size_t> undecided =
      needs_real ? add_real_dependencies(state_, builder_, execution) : std::nullopt;
  execution_ = &execution;
  if (cpu_) cpu_->forget();
  state_.work += 200 * execution.events.size();
  is_loaded_ = !is_surely_allowed_;
  if (is_surely_allowed_) return standing_ = Standing::Allowed;
  evaluator_.load(execution);
  state_.work += 1000 * execution.events.size();
  if (!evaluator_.is_consistent()) {
    // Another order of the updates might do.
    state_.gaps.needs_order = state_.gaps.needs_order || has_commuted_;
    return standing_ = Standing::Forbidden;
  }
  if (undecided && state_.gaps.undecided_dependency == nullptr)
    state_.gaps.undecided_dependency = execution.events[*undecided].origin;
  return standing_ = undecided ? Standing::Undecided : Standing::Allowed;
}

Judge::Standing Judge::standing() { return standing_ == Standing::Unknown ? build() : standing_; }

/// Puts the execution that was last built to a question. Returns whether it is, or may be, a witness.
bool Judge::try_witness(std::size_t goal) {
  if (standing() == Standing::Forbidden) return false;
  if (!std::exchange(is_loaded_, true)) evaluator_.load(*execution_);
  if (cpu_) return try_witness_on_cpu(goal);
  state_.work += 1000 * execution_->events.size();
  if (state_.process && std::holds_alternative<FailsAssertion>(*goals_.questions[goal])) put_into_words();
  if (!is_witness(*goals_.questions[goal], subject_.condition(), evaluator_)) {
    state_.gaps.needs_order = state_.gaps.needs_order || has_commuted_;
    return false;
  }
  if (state_.process && !is_free_of_thin_air()) return false;
  if (state_.process) put_into_words();
  if (standing_ == Standing::Undecided) {
    state_.gaps.undecided_goals.insert(goal);
  } else {
    findings_.witnesses.emplace_back(goal, *execution_);
    goals_.questions[goal] = nullptr;
  }
  return true;
}

// Executions of a real program. What takes another run of its threads is put off until it matters.

bool Judge::try_witness_on_cpu(std::size_t goal) {
  const questions::Question& question = *goals_.questions[goal];
  // The CPU keeps every order that the guide does, so it withholds no more writes. This is cheaper to ask.
  if (std::holds_alternative<Reorders>(question) && !is_witness(question, subject_.condition(), evaluator_))
    return false;
  const auto answers = [&] { return is_witness(question, subject_.condition(), cpu_->evaluator()); };
  if (!cpu_->is_allowed() || (!std::holds_alternative<FailsAssertion>(question) && !answers())) return false;
  put_into_words();
  if (!answers()) return false;
  findings_.witnesses.emplace_back(goal, cpu_->evaluator().execution());
  goals_.questions[goal] = nullptr;
  return true;
}

void Judge::put_into_words() {
  if (execution_->layout->source != nullptr) return;
  state_.work +=
      describe_program(state_, builder_, evaluator_.value(subject_.task.model.happens_before), cpu_.get());
  if (cpu_) cpu_->take_words();
}

bool Judge::is_free_of_thin_air() {
  if (!has_guesses_ || !subject_.task.model.uses(Base::RealDependency)) return true;
  add_real_dependencies_of_program(state_, builder_);
  evaluator_.load(*execution_);
  if (!evaluator_.is_consistent()) standing_ = Standing::Forbidden;
  return standing_ != Standing::Forbidden;
}

/// Of a leaf that has not been looked at yet.
bool Judge::is_ruled_out_on_cpu() {
  const auto has_guessed = [&](Slot slot) { return graph_[slot].anchor == future_write; };
  if (!cpu_ || std::ranges::any_of(state_.order, has_guessed)) return false;
  builder_.build({});
  cpu_->forget();
  return !cpu_->is_allowed();
}

std::optional<Error> Judge::refusal_of_program() {
  const bool can_happen = cpu_ ? cpu_->is_allowed() : is_free_of_thin_air();
  return can_happen ? std::optional(explore::refusal_of_program(state_)) : std::nullopt;
}

// Executions in which every thread ends.

void Judge::find_final_values() {
  const machine::Memory& memory = subject_.code.memory;
  for (std::size_t i = 0; i < observed_.size(); ++i) {
    const Observable& observed = subject_.condition().observed[i];
    if (observed.thread) {
      observed_[i] = state_.threads[*observed.thread].result(static_cast<machine::Register>(observed.id));
      continue;
    }
    const CellId cell = memory.find(observed.address);
    const Slot last = graph_.write_at(cell, graph_.writes(cell).size());
    if (last == initial_write && memory.cell(cell).start == Cell::Start::Any)
      state_.gaps.has_undefined_result = true;
    Value value = state_.value_of(cell, last);
    for (std::size_t position = 0; has_commuted_ && position < state_.order.size(); ++position) {
      const Event& update = graph_[state_.order[position]];
      if (update.kind != Event::Kind::Untracked || update.cell != cell || !update.finishes_update()) continue;
      const Event& read = graph_[graph_.steps(update.thread)[update.step - 1]];
      value = machine::compute(state_.site_of(read).commutes_as.value(), observed.type, value, update.value);
    }
    observed_[i] = wrap(value, observed.type);
  }
}

void Judge::look_at_ending() {
  find_final_values();
  const Condition& condition = subject_.condition();
  const bool passes_filter = condition.filter.evaluate(observed_) != 0;
  const bool satisfies = condition.proposition.evaluate(observed_) != 0;
  const auto fits = [&](const Ends& ending) {
    return (passes_filter || !ending.is_filtered) && ending.proposition.value_or(satisfies) == satisfies;
  };
  for (std::size_t goal = 0; goal < goals_.questions.size(); ++goal) {
    const auto* const ending = std::get_if<Ends>(goals_.questions[goal]);
    if (ending != nullptr && fits(*ending)) try_witness(goal);
  }
  if (goals_.known_states != nullptr && passes_filter) {
    listed_.clear();
    for (std::size_t i = 0; i < observed_.size(); ++i) {
      if (condition.observed[i].listed) listed_.push_back(observed_[i]);
    }
    const bool is_new = !goals_.known_states->contains(listed_) && !new_states_.contains(listed_);
    if (is_new && standing() == Standing::Undecided) state_.gaps.undecided_states.insert(listed_);
    if (is_new && standing() == Standing::Allowed) {
      new_states_.insert(listed_);
      findings_.executions.push_back(*execution_);
    }
  }
  const bool is_counted = goals_.wants_count && passes_filter;
  const bool is_visited = goals_.each != nullptr && fits(*goals_.each);
  if (!is_counted && !is_visited) return;
  if (std::ranges::any_of(state_.order, [&](Slot slot) { return graph_[slot].op == Opcode::Idle; })) return;
  const Standing its = is_surely_allowed_ && !is_visited ? Standing::Allowed : standing();
  if (its == Standing::Undecided) state_.gaps.is_count_undecided = true;
  if (its != Standing::Allowed) return;
  if (is_visited) findings_.executions.push_back(*execution_);
  ++findings_.count.all;
  findings_.count.satisfying += static_cast<std::uint64_t>(satisfies);
}

// Faults.

void Judge::look_for_faults() {
  Suspicions suspicions = stops_.has_failure ? suspects_failure : 0;
  for (std::size_t position = 0; state_.suspicions != 0 && position < state_.order.size(); ++position)
    suspicions |= graph_[state_.order[position]].suspicions;
  const std::vector<FlagWatch>& flags = subject_.rules->flags();
  const auto is_suspected = Overloaded{
      [&](const RaisesFlag& flag) {
        const std::size_t index = subject_.rules->index_of(flag.name);
        return index < flags.size() &&
               ((has_guesses_ && !subject_.rules->is_never_raised(flag.name)) ||
                flags[index].is_always_possible || (suspicions & suspects_flag(index)) != 0);
      },
      [&](const FailsAssertion& assertion) {
        if (assertion.is_memory_error) return stops_.has_memory_error;
        return (suspicions & suspects_failure) != 0 || (subject_.has_lives && may_outlive_a_variable());
      },
      [&](const Blocks&) { return stops_.has_blocked; },
      [](const auto&) { return false; },
  };
  for (std::size_t goal = 0; goal < goals_.questions.size(); ++goal) {
    if (goals_.questions[goal] != nullptr && std::visit(is_suspected, *goals_.questions[goal]))
      try_witness(goal);
  }
}

/// Whether some access to a local variable is not known to happen before each end of its life.
bool Judge::may_outlive_a_variable() const {
  const Column order = subject_.rules->happens_before().value_or(program_order);
  return std::ranges::any_of(state_.order, [&](Slot slot) {
    const Event& end = graph_[slot];
    return end.op == Opcode::EndLife && std::ranges::any_of(state_.order, [&](Slot other) {
             const Event& access = graph_[other];
             if (!is_access(access.op) || subject_.object_of(access.cell) != object_of(end.value))
               return false;
             return access.thread == end.thread ? access.step > end.step
                                                : !has(graph_.column(end.previous, order), other);
           });
  });
}

}  // namespace fenceline::explore
