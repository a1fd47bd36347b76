#include "graph/replay.hpp"

#include "support/limits.hpp"

namespace fenceline::graph {
namespace {

[[noreturn]] void fail(const char* what) {
  throw InternalError(std::string("an execution fails its second check: ") + what);
}

void require(bool condition, const char* what) {
  if (!condition) fail(what);
}

}  // namespace

Replayer::Replayer(const EventGraph& graph) : graph_(graph) {
  const LoweredProgram& lowered = *graph.lowered;
  threads_.reserve(lowered.threads());
  for (std::size_t index = 0; index < lowered.threads(); ++index) {
    const ThreadId thread(index);
    threads_.push_back(
        {lowered.initial_registers(thread), &lowered.body(thread).code, &lowered.flow(thread)});
  }
  for (const Stop& stop : graph.stops) {
    if (stop.fate == Fate::Ended) threads_[stop.thread].endings.push_back(stop.when);
  }
  const std::vector<Observable>& observed = graph.program().condition.observed;
  for (std::size_t i = 0; i < observed.size(); ++i) {
    if (observed[i].thread)
      threads_[*observed[i].thread].observed.emplace_back(observed[i].id, graph.observed[i]);
  }
}

void Replayer::check(const Solution& solution) {
  solution_ = &solution;
  std::size_t next_step = 0;
  for (std::size_t thread = 0; thread < threads_.size(); ++thread) run_thread(ThreadId(thread), next_step);
}

void Replayer::run_thread(ThreadId id, std::size_t& next_step) {
  const Thread& thread = threads_[id];
  registers_ = thread.initial_registers;
  at_ = 0;
  for (; next_step < graph_.steps.size() && graph_.steps[next_step].thread == id; ++next_step) {
    const Step& step = graph_.steps[next_step];
    if (!solution_->is_true(step.guard)) continue;
    advance(*thread.code, *thread.flow);
    require(at_ == step.instruction, "a thread takes another path");
    perform(step, (*thread.code)[at_].operation);
    ++at_;
  }
  if (std::ranges::none_of(thread.endings, [&](Term when) { return solution_->is_true(when); })) return;
  advance(*thread.code, *thread.flow);
  require(at_ == thread.code->size(), "a thread has not ended");
  for (const auto& [observed, value] : thread.observed)
    require(registers_[observed] == solution_->values[value], "a register ends with another value");
}

void Replayer::advance(const std::vector<Instruction>& code, const Flow& flow) {
  bool looping = false;
  for (std::size_t count = 0; at_ < code.size(); ++count) {
    require(count <= limits::unrolled_instructions, "a thread never reaches its next step");
    const Loop* const loop = flow.loops.empty() || looping ? nullptr : flow.loop_at(at_);
    looping = false;
    if (loop != nullptr && loop->bypass) {
      at_ = *loop->bypass;
    } else if (const auto* assign = std::get_if<Assign>(&code[at_].operation)) {
      registers_[assign->target] = assign->value.evaluate(registers_);
      ++at_;
    } else if (const auto* jump = std::get_if<Jump>(&code[at_].operation)) {
      const bool taken = jump->condition.evaluate(registers_) != 0;
      looping = taken && jump->target <= at_;
      at_ = taken ? jump->target : at_ + 1;
    } else {
      return;
    }
  }
}

void Replayer::expect_access(const Step& step, const Access& access, Value address,
                             std::optional<Value> written) const {
  // A grace period of SRCU has a location, but is a fence.
  if (access.mode.mark == Tag::SyncSrcu) return;
  const bool is_cell = graph_.program().cell_at(address) != nullptr;
  bool accessed = false;
  bool wrote = false;
  for (std::size_t id = step.first_event; id < step.end_event; ++id) {
    const Event& event = graph_.events[id];
    if (!event.is_access() || !solution_->runs(id)) continue;
    accessed = true;
    wrote = wrote || event.is_write();
    require(solution_->values[event.address] == address, "an access has another address");
    if (event.is_write()) {
      require(solution_->values[event.value] ==
                  wrap(written.value_or(solution_->values[step.result]), access.type),
              "a write has another value");
    }
  }
  require(accessed == is_cell && (wrote || !written || !is_cell), "an access is missing");
}

void Replayer::perform(const Step& step, const Operation& operation) {
  const Value result = solution_->values[step.result];
  const bool success = solution_->is_true(step.success);
  const auto value = [&](const Expr& expression) { return expression.evaluate(registers_); };
  std::visit(Overloaded{
                 [&](const Load& load) {
                   expect_access(step, load.access, value(load.access.address), std::nullopt);
                   registers_[load.target] = result;
                 },
                 [&](const Store& store) {
                   expect_access(step, store.access, value(store.access.address), value(store.value));
                 },
                 [&](const Update& update) {
                   const Value address = value(update.access.address);
                   registers_[update.target] = result;
                   const bool matches = !update.condition || value(*update.condition) != 0;
                   require(success == matches || (update.weak && matches),
                           "a compare-exchange has another outcome");
                   expect_access(step, update.access, address,
                                 success ? std::optional(value(update.value)) : std::nullopt);
                   if (update.succeeded) registers_[*update.succeeded] = static_cast<Value>(success);
                 },
                 [&](const Wait& wait) {
                   expect_access(step, wait.access, value(wait.access.address), std::nullopt);
                 },
                 [&](const Barrier& barrier) {
                   if (barrier.result != Barrier::Result::None) registers_[barrier.target] = result;
                 },
                 [&](const Choose& choose) { registers_[choose.target] = result; },
                 [&](const Assert& assertion) {
                   require(success == (value(assertion.condition) != 0), "an assertion has another outcome");
                 },
                 [](const auto&) {},
             },
             operation);
}

}  // namespace fenceline::graph
