#include "grid/code/subject.hpp"

namespace fenceline::grid {
namespace {

using Shape = OperationShape::Kind;

Order order_of_label(machine::LabelId label) {
  const Tags tags = machine::program_labels()[label].tags;
  constexpr std::array orders = {Tag::Relaxed, Tag::Acquire, Tag::Release, Tag::AcqRel, Tag::SeqCst};
  const auto* const found = std::ranges::find_if(orders, [&](Tag tag) { return tags.has(tag); });
  return found == orders.end() ? Order::Plain : static_cast<Order>(found - orders.begin() + 1);
}

/// Of an instruction that has the labels of C. Its atomics reach the whole system.
OperationShape shape_in_c(const Image& image, Index at) {
  const Instruction& instruction = image.code[at];
  OperationShape shape{Shape::Load, {order_of_label(instruction.label)}};
  if (instruction.op == Opcode::Store) shape.kind = Shape::Store;
  if (instruction.op == Opcode::Fence) shape.kind = Shape::Fence;
  if (instruction.op == Opcode::Update || instruction.op == Opcode::CompareExchange) {
    shape.kind = instruction.op == Opcode::Update ? Shape::Update : Shape::CompareExchange;
    if (instruction.op == Opcode::CompareExchange) shape.failure = order_of_label(instruction.failed_label);
    while (image.code[at].op != Opcode::FinishUpdate) ++at;
    if (order_of_label(image.code[at].label) == Order::Release)
      shape.mode.order = acquires(shape.mode.order) ? Order::AcqRel : Order::Release;
  }
  if (shape.mode.order != Order::Plain) shape.mode.scope = Scope::System;
  return shape;
}

}  // namespace

Subject::Subject(const questions::Task& its_task, const machine::GpuProgram& its_gpu)
    : task(its_task),
      gpu(its_gpu),
      facts(gpu.device, gpu.litmus.has_value()),
      is_litmus(gpu.litmus.has_value()),
      lanes_may_split(task.lowered.program().traits.subgroups != Traits::Subgroups::AnySize),
      has_several_devices(is_litmus && !task.lowered.covers_all(Scope::QueueFamily)) {
  for (const machine::GpuOperation& operation : gpu.operations) add(operation, false);
  handover = operations_[add({{Shape::Barrier, {Order::AcqRel, Scope::System}}}, false)].first;
  for (const bool is_on_host : {false, true}) {
    plain_.at(static_cast<std::size_t>(is_on_host)) = {operations_[add({{Shape::Load}}, is_on_host)].first,
                                                       operations_[add({{Shape::Store}}, is_on_host)].write};
  }
  index_operations(false);
  if (!gpu.host) return;
  index_operations(true);
  for (const machine::Routine& routine : gpu.host->routines)
    primitives_.push_back(machine::primitive_named(routine.symbol));
  pointees_.assign(gpu.host->code.size(), machine::no_id);
  for (const auto& [at, type] : gpu.host->pointees) pointees_[at] = type;
}

Label Subject::label_of(const LabelInfo& info) {
  const std::size_t index = std::ranges::find(labels, info) - labels.begin();
  if (index == labels.size()) labels.push_back(info);
  return static_cast<Label>(index);
}

std::uint16_t Subject::add(const machine::GpuOperation& operation, bool is_on_host) {
  const Vocabulary vocabulary = task.model.vocabulary;
  OperationShape shape = operation.shape;
  // Vulkan has one device, so the host and the GPU are its queue families.
  if (vocabulary == Vocabulary::Vulkan && gpu.host && shape.mode.scope == Scope::Device)
    shape.mode.scope = Scope::QueueFamily;
  if (shape.mode.proxy != Proxy::Generic && vocabulary != Vocabulary::Ptx) {
    throw NotExpressible(task.lowered.program().source->error({}, "a proxy cannot be expressed in the " +
                                                                      std::string(name_of(vocabulary)) +
                                                                      " vocabulary of this model"));
  }
  const InstructionLabels events = operation.events ? *operation.events : events_in(vocabulary, shape);
  const auto label = [&](const std::optional<EventLabel>& event) {
    return event ? label_of({*event, operation.reference, is_on_host, shape.mode.non_coherent}) : no_label;
  };
  operations_.push_back({label(events.leading_fence), label(events.first), label(events.write),
                         label(events.failed_read), label(events.trailing_fence),
                         shape.mode.order != Order::Plain, operation.commutes_as, operation.rounds,
                         operation.is_phased, operation.may_be_hoisted});
  return static_cast<std::uint16_t>(operations_.size() - 1);
}

void Subject::index_operations(bool is_on_host) {
  const Image& code = image(is_on_host);
  const std::size_t labels_of_c = machine::program_labels().size();
  std::vector<std::uint16_t>& indices = operations_at_.at(static_cast<std::size_t>(is_on_host));
  indices.resize(code.code.size());
  std::vector<std::pair<OperationShape, std::uint16_t>> known;
  for (Index at = 0; at < indices.size(); ++at) {
    const Instruction& instruction = code.code[at];
    if (!is_event(instruction.op) || instruction.op == Opcode::FinishUpdate) continue;
    if (instruction.label >= labels_of_c) {
      indices[at] = instruction.label - labels_of_c;
      continue;
    }
    const OperationShape shape = shape_in_c(code, at);
    const auto found = std::ranges::find(known, shape, &decltype(known)::value_type::first);
    indices[at] =
        found != known.end() ? found->second : known.emplace_back(shape, add({shape}, is_on_host)).second;
  }
}

bool Subject::starts_with_any_value(Address address) const {
  return is_litmus &&
         task.lowered.layout().cell_at(static_cast<Value>(address))->start == fenceline::Cell::Start::Any;
}

Index Subject::path_through(Index caller, Index call) const {
  const auto [entry, is_new] = known_paths_.try_emplace(std::uint64_t{caller} << 32U | call, paths_.size());
  if (is_new) paths_.emplace_back(caller, call);
  return entry->second;
}

std::vector<machine::PlaceId> Subject::stack_at(bool is_on_host, Index at, Index path) const {
  const Image& code = image(is_on_host);
  std::vector<machine::PlaceId> places;
  for (; at != none; std::tie(path, at) = paths_[path]) {
    for (machine::PlaceId place = code.place_of[at]; place != machine::no_id;
         place = code.places[place].inlined_at)
      places.push_back(place);
  }
  return places;
}

}  // namespace fenceline::grid
