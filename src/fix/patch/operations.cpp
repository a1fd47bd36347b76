// An operation is changed where its order is typed. That is mostly its own line. But a function that takes
// the order as a parameter, as those of Boost.Atomic do, is not at fault for what its caller gives it.

#include "fix/patch/operations.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "fix/patch/find_sites.hpp"
#include "support/code_names.hpp"

namespace fenceline::fixes {
namespace {

using machine::no_id;
using machine::Opcode;
using machine::PlaceId;

/// The weakest order that gives an instruction its label.
Order order_with_label(Opcode op, machine::LabelId label) {
  for (const Order order : {Order::Relaxed, Order::Acquire, Order::Release, Order::AcqRel, Order::SeqCst}) {
    if (machine::program_label(op, order) == label || machine::label_of_failure(order) == label) return order;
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
  const Order both = joined(order, order_with_label(Opcode::FinishUpdate, image.code[at].label));
  if (op == Opcode::Update) return LoadedShape{Kind::Update, both};
  return LoadedShape{Kind::CompareExchange, both, order_with_label(Opcode::Load, instruction.failed_label)};
}

/// The function that a `Call` calls. Empty for any other instruction, and for a call through a pointer.
std::string_view callee_at(const machine::Image& image, std::size_t at) {
  if (image.code[at].op != Opcode::Call) return {};
  const std::size_t callee =
      machine::routine_at(static_cast<machine::Address>(image.registers[image.code[at].a]));
  return callee < image.routines.size() ? std::string_view(image.routines[callee].name) : std::string_view();
}

bool may_touch_memory(Opcode op) {
  return op == Opcode::Load || op == Opcode::Store || op == Opcode::Update || op == Opcode::CompareExchange ||
         op == Opcode::Fence || op == Opcode::Call;
}

class OperationCollector {
 public:
  OperationCollector(const machine::Image& image, CodeFiles& files)
      : image_(image), files_(files), accesses_(image.places.size()) {
    for (std::size_t at = 0; at < image.code.size(); ++at) {
      if (!may_touch_memory(image.code[at].op)) continue;
      for (PlaceId id = image.place_of[at]; id != no_id; id = image.places[id].inlined_at) ++accesses_[id];
    }
  }

  void add(std::size_t at) {
    const std::optional<LoadedShape> shape = shape_at(image_, at);
    // The methods of `std::atomic` on a small struct or a float are not inlined to the end.
    std::string_view callee = callee_at(image_, at);
    if (!shape && !callee.starts_with("std::atomic") && !callee.starts_with("std::__atomic")) return;
    PlaceId own = image_.place_of[at];
    for (; own != no_id && frame(own).owner >= Frame::Owner::Standard; own = image_.places[own].inlined_at)
      callee = frame(own).function;
    // The standard library has atomics for its own ends too, as in a mutex or a `shared_ptr`.
    const bool is_asked_for = callee.empty() || has_part(without_template_arguments(callee), "atomic");
    if (own == no_id || frame(own).line == 0 || !is_asked_for) return;
    if (shape) return add_access(at, own, *shape);
    if (const auto kind = kind_named(unqualified(callee))) record(own, own, at, shape_in_text(own, *kind));
  }

  std::vector<LoadedOperation> finish() {
    // At these, the standard library's function has not been inlined.
    for (PlaceId id = 0; id < image_.places.size(); ++id) {
      const auto entry = found_.find(key_of(id));
      if (entry != found_.end() && !entry->second.is_call) entry->second.places.insert(id);
    }
    std::vector<LoadedOperation> all;
    all.reserve(found_.size());
    for (auto& [key, operation] : found_) {
      // A change to a function that some callers give an order would reach those too.
      if (passed_through_.contains(key)) operation.shape.reset();
      all.push_back(std::move(operation));
    }
    return all;
  }

 private:
  using Key = std::tuple<std::string_view, int, int>;

  [[nodiscard]] const Frame& frame(PlaceId id) const { return image_.places[id].frame; }
  [[nodiscard]] Key key_of(PlaceId id) const { return {frame(id).file, frame(id).line, frame(id).column}; }

  /// The first of a place and those that it is inlined into whose owner is no further off than `owner`.
  [[nodiscard]] PlaceId innermost(PlaceId id, Frame::Owner owner) const {
    while (id != no_id && frame(id).owner > owner) id = image_.places[id].inlined_at;
    return id;
  }

  std::optional<LoadedShape> shape_in_text(PlaceId id, OperationSite::Kind kind) {
    const CodeFile* const file = files_.find(frame(id).file);
    const std::optional<CodeText::Offset> at = file != nullptr ? file->offset_of(frame(id)) : std::nullopt;
    return at ? typed_shape(file->code, *at, kind) : std::nullopt;
  }

  void add_access(std::size_t at, PlaceId own, const LoadedShape& shape) {
    const PlaceId user = innermost(own, Frame::Owner::User);
    // A library's function that is nothing but the operation does what it is asked to.
    const bool is_wrapped = user != no_id && user != own && accesses_[user] == 1;
    const PlaceId home = place_of_order(own, shape).value_or(is_wrapped ? user : own);
    record(home, own, at, shape);
    if (is_wrapped && frame(home).owner != Frame::Owner::User)
      record(user, own, at, shape).takes_order = false;
    if (home != own) passed_through_.insert(key_of(own));
  }

  /// The innermost call that names the order, or that leaves it out.
  std::optional<PlaceId> place_of_order(PlaceId own, const LoadedShape& shape) {
    for (PlaceId id = own; id != no_id; id = innermost(image_.places[id].inlined_at, Frame::Owner::Library)) {
      const CodeFile* const file = files_.find(frame(id).file);
      const std::optional<CodeText::Offset> at = file != nullptr ? file->offset_of(frame(id)) : std::nullopt;
      const std::optional<OperationSite> call = at ? find_call(file->code, *at, shape) : std::nullopt;
      if (call && (call->order ? order_named(file->code.text(*call->order)) == shape.order : id == own))
        return id;
    }
    return std::nullopt;
  }

  LoadedOperation& record(PlaceId home, PlaceId own, std::size_t at, std::optional<LoadedShape> shape) {
    LoadedOperation& operation =
        found_.try_emplace(key_of(home), LoadedOperation{.frame = frame(home), .shape = shape}).first->second;
    operation.places.insert(own);
    operation.instructions.push_back(at);
    if (operation.shape != shape) operation.shape.reset();
    if (home != own) operation.is_call = true;
    if (home != own && accesses_[home] > 1) operation.takes_fences = false;
    return operation;
  }

  const machine::Image& image_;
  CodeFiles& files_;
  /// For each place, the instructions that may touch memory, with those that are inlined there.
  std::vector<std::size_t> accesses_;
  std::map<Key, LoadedOperation> found_;
  std::set<Key> passed_through_;
};

}  // namespace

std::vector<LoadedOperation> loaded_operations(const machine::Image& image, CodeFiles& files) {
  OperationCollector collector(image, files);
  for (std::size_t at = 0; at < image.code.size(); ++at) collector.add(at);
  return collector.finish();
}

}  // namespace fenceline::fixes
