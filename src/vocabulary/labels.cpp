// The tables of docs/translations.md, one function for each vocabulary.

#include "vocabulary/labels.hpp"

#include <array>

namespace fenceline {
namespace {

using Kind = OperationShape::Kind;

bool updates(const OperationShape& shape) {
  return shape.kind == Kind::Update || shape.kind == Kind::CompareExchange;
}

/// The part of an order that applies to a read, and to a write.
Order of_read(Order order) {
  return order == Order::AcqRel ? Order::Acquire : order == Order::Release ? Order::Relaxed : order;
}
Order of_write(Order order) {
  return order == Order::AcqRel ? Order::Release : order == Order::Acquire ? Order::Relaxed : order;
}

Tag tag_of(Order order, Tag plain) {
  return std::array{
      plain, Tag::Relaxed, Tag::Acquire, Tag::Release, Tag::AcqRel, Tag::SeqCst}[static_cast<int>(order)];
}

EventLabel scoped(Tags tags, Scope scope) {
  if (scope != Scope::None)
    tags.add(Tag::Subgroup + (static_cast<int>(scope) - static_cast<int>(Scope::Subgroup)));
  return {tags, scope};
}

/// The events of an access, given the label of one half with one order.
template <typename Half>
InstructionLabels access_events(const OperationShape& shape, Order order, const Half& half) {
  InstructionLabels events;
  if (shape.kind != Kind::Store) events.first = half(Tag::Read, of_read(order));
  if (shape.kind != Kind::Load) events.write = half(Tag::Write, of_write(order));
  if (updates(shape)) {
    events.first->tags.add(Tag::Rmw);
    events.write->tags.add(Tag::Rmw);
  }
  if (shape.kind == Kind::CompareExchange) events.failed_read = half(Tag::Read, shape.failure);
  return events;
}

/// A barrier orders its own threads. An order of wider scope takes fences: one before it to acquire for those
/// threads, and one after it to release for them.
InstructionLabels fenced_barrier(const OperationShape& shape, const EventLabel& barrier,
                                 InstructionLabels (*events_of)(const OperationShape&)) {
  if (shape.mode.order <= Order::Relaxed || shape.mode.scope <= Scope::Workgroup) return {.first = barrier};
  const std::optional<EventLabel> fence = events_of({Kind::Fence, shape.mode}).first;
  return {.leading_fence = fence, .first = barrier, .trailing_fence = fence};
}

/// Whatever C++ and CUDA synchronise, they synchronise for all memory.
constexpr VulkanMode all_memory{
    .semantics = 0xF, .non_private = true, .make_available = true, .make_visible = true};

void add_semantics(Tags& tags, Order order, const VulkanMode& mode) {
  tags.add(Tag::Acquire, acquires(order) && !tags.has(Tag::Write));
  tags.add(Tag::Release, releases(order) && !tags.has(Tag::Read));
  tags.add(Tag::MakeVisible, tags.has(Tag::Acquire) && mode.make_visible);
  tags.add(Tag::MakeAvailable, tags.has(Tag::Release) && mode.make_available);
  for (int i = 0; i < 4; ++i) {
    tags.add(Tag::Semantics0 + i,
             (tags.has(Tag::Acquire) || tags.has(Tag::Release)) && (mode.semantics >> i & 1) != 0);
  }
}

}  // namespace

Scope fit_scope(Scope scope, Vocabulary vocabulary) {
  using enum Scope;
  constexpr std::array in_ptx = {None, Workgroup, Workgroup, Cluster, Device, Device, System};
  constexpr std::array in_vulkan = {None, Subgroup, Workgroup, QueueFamily, QueueFamily, Device, Device};
  if (!is_of_gpu(vocabulary)) return System;
  return (vocabulary == Vocabulary::Ptx ? in_ptx : in_vulkan)[static_cast<int>(scope)];
}

InstructionLabels c_events(const OperationShape& shape) {
  if (shape.kind == Kind::Barrier) return fenced_barrier(shape, {{Tag::Fence}, Scope::System}, c_events);
  if (shape.kind == Kind::Fence) {
    return {.first = EventLabel{{Tag::Fence, tag_of(shape.mode.order, Tag::Relaxed)}, Scope::System}};
  }
  return access_events(shape, shape.mode.order, [](Tag kind, Order order) {
    EventLabel label{{kind, tag_of(order, Tag::NonAtomic)}, Scope::System};
    label.tags.add(Tag::Atomic, order != Order::Plain);
    return label;
  });
}

InstructionLabels ptx_events(const OperationShape& shape) {
  const Scope scope = fit_scope(shape.mode.scope, Vocabulary::Ptx);
  // 8.1 of the PTX ISA counts `ld.global.nc` among the texture accesses.
  const Tag proxy = shape.mode.non_coherent && shape.kind == Kind::Load
                        ? Tag::Texture
                        : Tag::Generic + static_cast<int>(shape.mode.proxy);
  Order order = shape.mode.order;
  if (shape.kind == Kind::Barrier)
    return fenced_barrier(shape, scoped({Tag::Fence}, Scope::Workgroup), ptx_events);
  if (shape.kind == Kind::Fence) {
    if (proxy != Tag::Generic) return {.first = EventLabel{{Tag::Fence, proxy}}};
    if (order <= Order::Relaxed) return {};
    return {.first = scoped({Tag::Fence, proxy, tag_of(order, Tag::Weak)}, scope)};
  }

  // One instruction serves both outcomes of a compare-exchange, so it has the orders of both.
  const Order failure = shape.kind == Kind::CompareExchange ? shape.failure : Order::Relaxed;
  const bool fenced = order == Order::SeqCst || failure == Order::SeqCst;
  if (fenced) order = shape.kind == Kind::Store ? Order::Relaxed : Order::Acquire;
  if (acquires(failure)) order = releases(order) ? Order::AcqRel : Order::Acquire;
  const auto half = [&](Tag kind, Order its_order) {
    return scoped({kind, proxy, tag_of(its_order, Tag::Weak)},
                  its_order == Order::Plain ? Scope::None : scope);
  };
  InstructionLabels events = access_events(shape, order, half);
  // 8.4: an atomic operation is a write only if it results in one.
  if (events.failed_read) events.failed_read = half(Tag::Read, of_read(order));
  if (shape.reduction) events.first->tags.add(Tag::Reduction, !acquires(order));
  if (fenced) events.leading_fence = scoped({Tag::Fence, Tag::Generic, Tag::SeqCst}, scope);
  return events;
}

InstructionLabels vulkan_events(const OperationShape& shape) {
  const Scope scope = fit_scope(shape.mode.scope, Vocabulary::Vulkan);
  const VulkanMode mode = shape.mode.vulkan.value_or(all_memory);
  if (shape.kind == Kind::Fence || shape.kind == Kind::Barrier) {
    const bool has_order = shape.mode.order > Order::Relaxed;
    if (shape.kind == Kind::Fence && !has_order) return {};
    Tags tags;
    tags.add(Tag::Fence, has_order);
    tags.add(Tag::ControlBarrier, shape.kind == Kind::Barrier);
    add_semantics(tags, shape.mode.order, mode);
    if (shape.kind == Kind::Fence || scope >= shape.execution_scope) return {.first = scoped(tags, scope)};
    // An event has one scope, so a narrower one for memory takes memory barriers of its own.
    const std::optional<EventLabel> fence = vulkan_events({Kind::Fence, shape.mode}).first;
    return {.leading_fence = fence,
            .first = scoped({Tag::ControlBarrier}, shape.execution_scope),
            .trailing_fence = fence};
  }
  const auto half = [&](Tag kind, Order order, const VulkanMode& semantics) {
    const bool atomic = order != Order::Plain;
    const bool coherent =
        (atomic && scope != Scope::None) || (kind == Tag::Write ? mode.available : mode.visible);
    Tags tags{kind, Tag::Class0 + mode.storage_class};
    tags.add(Tag::Atomic, atomic);
    tags.add(kind == Tag::Write ? Tag::Available : Tag::Visible, coherent);
    tags.add(Tag::NonPrivate, coherent || atomic || mode.non_private);
    add_semantics(tags, order, semantics);
    return scoped(tags, coherent ? scope : Scope::None);
  };
  InstructionLabels events =
      access_events(shape, shape.mode.order, [&](Tag kind, Order order) { return half(kind, order, mode); });
  if (shape.failure_semantics) events.failed_read = half(Tag::Read, shape.failure, *shape.failure_semantics);
  return events;
}

InstructionLabels events_in(Vocabulary vocabulary, const OperationShape& shape) {
  InstructionLabels events = is_of_cpu(vocabulary)             ? compiled_events(vocabulary, shape)
                             : vocabulary == Vocabulary::Linux ? linux_events(shape)
                             : vocabulary == Vocabulary::C     ? c_events(shape)
                             : vocabulary == Vocabulary::Ptx   ? ptx_events(shape)
                                                               : vulkan_events(shape);
  if (events.failed_read) events.failed_read->tags.add(Tag::Failed);
  return events;
}

std::string mode_text(const EventLabel& label, Vocabulary vocabulary) {
  if (label.written != Order::Plain && label.tags.mark() == Tag::Any)
    return mode_text({{tag_of(label.written, Tag::NonAtomic)}}, Vocabulary::C);
  if (is_of_cpu(vocabulary)) return assembly_text(label, vocabulary);
  if (vocabulary == Vocabulary::Linux) return linux_text(label);
  struct Word {
    Tag tag;
    std::array<std::string_view, 3> spelling;
  };
  static constexpr auto words = std::to_array<Word>({
      {Tag::Atomic, {"", "", "atom"}},
      {Tag::Relaxed, {"relaxed", "relaxed"}},
      {Tag::Acquire, {"acquire", "acquire", "acq"}},
      {Tag::Release, {"release", "release", "rel"}},
      {Tag::AcqRel, {"acq_rel", "acq_rel"}},
      {Tag::SeqCst, {"seq_cst", "sc"}},
      {Tag::Subgroup, {"", "", "sg"}},
      {Tag::Workgroup, {"", "cta", "wg"}},
      {Tag::Cluster, {"", "cluster"}},
      {Tag::QueueFamily, {"", "", "qf"}},
      {Tag::Device, {"", "gpu", "dv"}},
      {Tag::System, {"", "sys"}},
      {Tag::Surface, {"", "surface"}},
      {Tag::Texture, {"", "texture"}},
      {Tag::Constant, {"", "constant"}},
      {Tag::Alias, {"", "alias"}},
      {Tag::MakeAvailable, {"", "", "semav"}},
      {Tag::MakeVisible, {"", "", "semvis"}},
      {Tag::AvailableToDevice, {"", "", "avdevice"}},
      {Tag::VisibleFromDevice, {"", "", "visdevice"}},
  });
  const Tags tags = label.tags;
  std::string text;
  if (tags.has(Tag::NonPrivate) && !tags.has(Tag::Atomic)) {
    text = tags.has(Tag::Available) ? "av" : tags.has(Tag::Visible) ? "vis" : "nonpriv";
  }
  for (const Word& word : words) {
    const std::string_view spelling = word.spelling[static_cast<int>(vocabulary)];
    if (tags.has(word.tag) && !spelling.empty()) text.append(text.empty() ? "" : ".").append(spelling);
  }
  return text;
}

}  // namespace fenceline
