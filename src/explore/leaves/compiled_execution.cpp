#include "explore/leaves/compiled_execution.hpp"

#include "explore/programs/storage.hpp"

namespace fenceline::explore {
namespace {

using FlowAction = machine::Flows::Action;
using EventKind = Execution::Event::Kind;

Order order_of(const EventLabel& label) {
  constexpr std::array tags = {Tag::NonAtomic, Tag::Relaxed, Tag::Acquire,
                               Tag::Release,   Tag::AcqRel,  Tag::SeqCst};
  return static_cast<Order>(std::ranges::find_if(tags, [&](Tag tag) { return label.tags.has(tag); }) -
                            tags.begin());
}

/// Of an update, also if it fails.
const EventLabel& label_of_write(const State& state, const Event& read) {
  if (state.process)
    return machine::program_labels()[state.process->label_of_write(
        state.process->spot_of(read.thread, read.step))];
  const std::vector<machine::Instruction>& code = state.threads[read.thread].function().code;
  const auto write = std::ranges::find(code.begin() + state.stop_of(read).at, code.end(),
                                       Opcode::FinishUpdate, &machine::Instruction::op);
  return state.subject.code.labels[write->label];
}

OperationShape shape_of_step(const State& state, const Event& event) {
  using enum OperationShape::Kind;
  const machine::Instruction& instruction = state.threads[event.thread].instruction(state.stop_of(event));
  const auto order = [&](LabelId label) { return order_of(state.subject.code.labels[label]); };
  Mode mode{order(instruction.label), Scope::System};
  if (event.op != Opcode::Update && event.op != Opcode::CompareExchange)
    return {event.op == Opcode::Fence ? Fence : event.is_read() ? Load : Store, mode};
  if (order_of(label_of_write(state, event)) == Order::Release)
    mode.order = mode.order == Order::Acquire ? Order::AcqRel : Order::Release;
  if (event.op == Opcode::Update) return {Update, mode};
  return {CompareExchange, mode, order(instruction.failed_label)};
}

class ExecutionCompiler {
 public:
  ExecutionCompiler(const State& state, ExecutionBuilder& builder, Vocabulary cpu,
                    const machine::Flows* flows)
      : state_(state),
        builder_(builder),
        source_(builder.execution()),
        cpu_(cpu),
        flows_(flows),
        result_{source_, {source_.threads.size(), std::vector<std::optional<std::size_t>>()}},
        events_(result_.execution.events),
        starts_(source_.events.size() + 1),
        places_(source_.events.size()) {}

  CompiledExecution run() {
    events_.clear();
    result_.execution.edges.clear();
    for (thread_ = 0; thread_ < source_.threads.size(); ++thread_) add_thread();
    for (std::size_t id = source_.threads.empty() ? 0 : source_.threads.back().end_event;
         id < source_.events.size(); ++id) {
      starts_[id] = places_[id] = events_.size();
      events_.push_back(source_.events[id]);
    }
    starts_.back() = events_.size();
    renumber();
    return std::move(result_);
  }

 private:
  [[nodiscard]] const Event& step_of(std::size_t id) const { return state_.graph[builder_.slot_of(id)]; }

  void add_thread() {
    const Execution::Thread& original = source_.threads[thread_];
    Execution::Thread& thread = result_.execution.threads[thread_];
    thread.first_event = events_.size();
    action_ = {};
    branches_.clear();
    for (std::size_t id = original.first_event; id < original.end_event; ++id) {
      add_actions_up_to(step_of(id).step);
      add_step(id);
    }
    add_actions_up_to(SIZE_MAX);
    thread.end_event = events_.size();
    thread.first_repeated =
        original.first_repeated < original.end_event ? starts_[original.first_repeated] : thread.end_event;
  }

  /// The last of them is that of the step itself.
  void add_actions_up_to(std::size_t step) {
    if (flows_ == nullptr) return;
    const std::vector<FlowAction>& actions = flows_->actions(thread_);
    std::vector<std::optional<std::size_t>>& events = result_.event_of_action[thread_];
    is_action_of_step_ = false;
    while (!is_action_of_step_ && events.size() < actions.size() &&
           actions[events.size()].spot.step <= step) {
      action_ = actions[events.size()];
      is_action_of_step_ = action_.kind == FlowAction::Kind::Step && action_.spot.step == step;
      events.push_back(action_.kind == FlowAction::Kind::Step ? std::nullopt
                                                              : std::optional(add_plain_access()));
    }
    if (!is_action_of_step_) action_.address = action_.data = 0;
  }

  std::size_t add_plain_access() {
    const bool reads = action_.kind == FlowAction::Kind::Read;
    return add({.kind = reads ? EventKind::Read : EventKind::Write,
                .label = {{reads ? Tag::Read : Tag::Write, Tag::NonAtomic}, Scope::System},
                .thread = ThreadId(thread_),
                .address = -static_cast<Value>(events_.size() + 1)});
  }

  void add_step(std::size_t id) {
    const Event& step = step_of(id);
    Execution::Event event = source_.events[id];
    const auto add_fence = [&](const std::optional<EventLabel>& label) {
      if (label) add({EventKind::Fence, *label, event.thread, event.origin});
    };
    starts_[id] = events_.size();
    if (!step.finishes_update()) {
      labels_ = events_in(cpu_, shape_of_step(state_, step));
      add_fence(labels_.leading_fence);
    }
    const bool fails = event.label.tags.has(Tag::Failed);
    // A fence that takes no instruction stays, so that a report can show it.
    event.label = (event.is_write() ? labels_.write
                   : fails          ? labels_.failed_read
                                    : labels_.first)
                      .value_or(EventLabel{{Tag::Fence}, Scope::System, order_of(event.label)});
    const std::size_t own = places_[id] = add(event);
    if (is_action_of_step_) result_.event_of_action[thread_].back() = own;
    if (event.partner && event.label.is_exclusive()) depend(Base::ExclusivePair, own - 1);
    if (event.is_read() ? labels_.branches_on_read : labels_.branches_on_write) branches_.push_back(own);
    const Execution::Thread& thread = source_.threads[thread_];
    const bool sleeps = thread.fate == Fate::Asleep && id + 1 == thread.end_event;
    if (!sleeps && (!event.is_read() || !labels_.write || fails)) add_fence(labels_.trailing_fence);
  }

  // Dependencies. No CPU keeps a read behind a branch, so reads get no `ctrl`.

  std::size_t add(const Execution::Event& event) {
    events_.push_back(event);
    if (event.is_access()) depend_on(action_.address, Base::Address, Base::PickAddress);
    if (event.is_write()) {
      depend_on(action_.data, Base::Data, Base::PickData);
      // An address orders the later writes as a branch does.
      depend_on(action_.earlier_addresses, Base::Control, Base::Control);
    }
    if (!event.is_read()) {
      depend_on(action_.control, Base::Control, Base::Control);
      for (const std::size_t earlier : branches_) depend(Base::Control, earlier);
    }
    return events_.size() - 1;
  }

  void depend_on(machine::Flow flow, Base computed, Base picked) {
    if (flow == 0) return;
    for (const auto [action, only_picks] : flows_->sources(flow)) {
      if (const std::optional<std::size_t> read = result_.event_of_action[thread_][action])
        depend(only_picks ? picked : computed, *read);
    }
  }

  /// For the event that was added last.
  void depend(Base base, std::size_t from) {
    result_.execution.edges.push_back({base, from, events_.size() - 1});
  }

  void renumber() {
    Execution& execution = result_.execution;
    for (Execution::Event& event : events_) {
      if (event.source) event.source = places_[*event.source];
      if (event.partner) event.partner = places_[*event.partner];
      if (event.wait_begins) event.wait_begins = starts_[*event.wait_begins];
    }
    execution.coherence.reset(events_.size());
    execution.fence_order.reset(events_.size());
    source_.coherence.for_each(
        [&](std::size_t from, std::size_t to) { execution.coherence.add(places_[from], places_[to]); });
    for (const auto& [base, from, to] : source_.edges) {
      // A branch comes before the fences of an operation too.
      for (std::size_t id = starts_[to]; id < starts_[to + 1]; ++id) {
        if (id == places_[to] || base == Base::Control) execution.edges.push_back({base, places_[from], id});
      }
    }
    execution.unsequenced.clear();
    for (const auto& [first, second] : source_.unsequenced) {
      for (std::size_t earlier = starts_[first]; earlier < starts_[first + 1]; ++earlier) {
        for (std::size_t later = starts_[second]; later < starts_[second + 1]; ++later)
          execution.unsequenced.emplace_back(earlier, later);
      }
    }
    for (Execution::Action& action : execution.actions) {
      action.first_event = starts_[action.first_event];
      action.end_event = starts_[action.end_event];
    }
    for (Execution::Failure& failure : execution.failures) {
      failure.next_event = starts_[failure.next_event];
      for (std::size_t& cause : failure.causes) cause = places_[cause];
      for (Execution::Failure::Related& related : failure.related)
        related.next_event = starts_[related.next_event];
    }
  }

  const State& state_;
  ExecutionBuilder& builder_;
  const Execution& source_;
  const Vocabulary cpu_;
  const machine::Flows* const flows_;
  CompiledExecution result_;
  std::vector<Execution::Event>& events_;
  /// For each event of the source: where its fence or else itself has gone; and where it has gone.
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> places_;

  // About the present thread and operation.
  std::size_t thread_ = 0;
  FlowAction action_;
  bool is_action_of_step_ = false;
  InstructionLabels labels_;
  /// The events that the mapping's own branches depend on.
  std::vector<std::size_t> branches_;
};

}  // namespace

CompiledExecution compile_execution(const State& state, ExecutionBuilder& builder,
                                    const machine::Flows* flows) {
  const Vocabulary cpu = state.subject.cpu_model->vocabulary;
  if (state.process) storage_of(builder.execution()).layout.vocabulary = cpu;
  return ExecutionCompiler(state, builder, cpu, flows).run();
}

}  // namespace fenceline::explore
