#include "fix/patch/operations.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

namespace fenceline::fixes {
namespace {

using machine::Opcode;

/// The weakest order that gives an instruction its label.
Order order_with_label(Opcode op, machine::LabelId label) {
  for (const Order order : {Order::Relaxed, Order::Acquire, Order::Release, Order::AcqRel, Order::SeqCst}) {
    if (machine::program_label(op, order) == label) return order;
  }
  return Order::Plain;
}

/// Unset unless the instruction starts an atomic operation, or is a fence.
std::optional<LoadedShape> shape_at(const machine::Image& image, std::size_t at) {
  using Kind = OperationSite::Kind;
  const machine::Instruction& instruction = image.code[at];
  const Opcode op = instruction.op;
  const bool updates = op == Opcode::Update || op == Opcode::CompareExchange;
  if (!updates && op != Opcode::Load && op != Opcode::Store && op != Opcode::Fence) return std::nullopt;
  const Order order = order_with_label(op, instruction.label);
  if (order == Order::Plain) return std::nullopt;
  if (!updates)
    return LoadedShape{op == Opcode::Load    ? Kind::Load
                       : op == Opcode::Store ? Kind::Store
                                             : Kind::Fence,
                       order};

  while (image.code.at(at).op != Opcode::FinishUpdate) ++at;
  const Order of_write = order_with_label(Opcode::FinishUpdate, image.code[at].label);
  const Order both =
      order == Order::Acquire && of_write == Order::Release ? Order::AcqRel : std::max(order, of_write);
  if (op == Opcode::Update) return LoadedShape{Kind::Update, both};
  return LoadedShape{Kind::CompareExchange, both, order_with_label(Opcode::Load, instruction.failed_label)};
}

/// The innermost place that is outside the standard library, among those that an instruction is inlined into.
machine::PlaceId own_place(const machine::Image& image, std::size_t at) {
  machine::PlaceId id = image.place_of[at];
  while (id != machine::no_id && image.places[id].frame.owner >= Frame::Owner::Standard)
    id = image.places[id].inlined_at;
  return id;
}

}  // namespace

std::vector<LoadedOperation> loaded_operations(const machine::Image& image) {
  const auto key_of = [](const Frame& frame) {
    return std::tuple(std::string_view(frame.file), frame.line, frame.column);
  };
  std::map<std::tuple<std::string_view, int, int>, LoadedOperation> found;
  for (std::size_t at = 0; at < image.code.size(); ++at) {
    const std::optional<LoadedShape> shape = shape_at(image, at);
    const machine::PlaceId place = shape ? own_place(image, at) : machine::no_id;
    if (place == machine::no_id) continue;
    const Frame& frame = image.places[place].frame;
    if (frame.line == 0) continue;
    LoadedOperation& operation =
        found.try_emplace(key_of(frame), LoadedOperation{.frame = frame, .shape = shape}).first->second;
    operation.instructions.push_back(at);
    if (operation.shape != shape) operation.shape.reset();
  }
  for (machine::PlaceId id = 0; id < image.places.size(); ++id) {
    if (const auto entry = found.find(key_of(image.places[id].frame)); entry != found.end())
      entry->second.places.push_back(id);
  }
  std::vector<LoadedOperation> all;
  all.reserve(found.size());
  for (auto& [key, operation] : found) all.push_back(std::move(operation));
  return all;
}

}  // namespace fenceline::fixes
