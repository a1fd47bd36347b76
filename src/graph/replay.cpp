#include "graph/replay.hpp"

#include "support/limits.hpp"

namespace fenceline::graph {
namespace {

void require(bool condition, const char* what) {
  if (!condition) throw InternalError(std::string("an execution fails its second check: ") + what);
}

}  // namespace

Replayer::Replayer(const EventGraph& graph) : graph_(graph) {
  for (std::size_t thread = 0; thread < graph.lowered->threads(); ++thread) {
    initial_.push_back(graph.lowered->initial_registers(ThreadId(thread)));
  }
}

void Replayer::check(const Solution& solution) {
  solution_ = &solution;
  std::size_t next_step = 0;
  for (std::size_t thread = 0; thread < initial_.size(); ++thread) run_thread(ThreadId(thread), next_step);
}

void Replayer::run_thread(ThreadId thread, std::size_t& next_step) {
  registers_ = initial_[thread];
  at_ = 0;
  for (; next_step < graph_.steps.size() && graph_.steps[next_step].thread == thread; ++next_step) {
    const Step& step = graph_.steps[next_step];
    if (!solution_->is_true(step.guard)) continue;
    advance(thread);
    require(at_ == step.instruction, "a thread takes another path");
    perform(step, graph_.instruction(step).operation);
    ++at_;
  }
  if (solution_->stop_of(graph_, thread).fate != Fate::Ended) return;
  advance(thread);
  require(at_ == graph_.lowered->body(thread).code.size(), "a thread has not ended");
  const std::vector<Observable>& observed = graph_.program().condition.observed;
  for (std::size_t i = 0; i < observed.size(); ++i) {
    require(
        observed[i].thread != thread || registers_[observed[i].id] == solution_->values[graph_.observed[i]],
        "a register ends with another value");
  }
}

void Replayer::advance(ThreadId thread) {
  const std::vector<Instruction>& code = graph_.lowered->body(thread).code;
  const Flow& flow = graph_.lowered->flow(thread);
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
