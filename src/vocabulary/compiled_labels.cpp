// The tables of docs/cpus.md. Where compilers differ, each takes the sequence that orders less.

#include <array>

#include "vocabulary/labels.hpp"

namespace fenceline {
namespace {

using Kind = OperationShape::Kind;

std::optional<EventLabel> fence_if(bool is_wanted, Tag mark) {
  return is_wanted ? std::optional(EventLabel{{Tag::Fence, mark}, Scope::System}) : std::nullopt;
}

InstructionLabels compiled_fence(Vocabulary cpu, Order order) {
  using enum Tag;
  // By CPU, and then by order from `Acquire` on.
  constexpr std::array<std::array<Tag, 4>, 4> marks = {{
      {Any, Any, Any, Mfence},
      {DmbIshLd, DmbIsh, DmbIsh, DmbIsh},
      {FenceRToRw, FenceRwToW, FenceTso, FenceRwToRw},
      {Lwsync, Lwsync, Lwsync, Sync},
  }};
  if (order <= Order::Relaxed) return {};
  const Tag mark = marks.at(static_cast<int>(cpu) - static_cast<int>(Vocabulary::X86))
                       .at(static_cast<int>(order) - static_cast<int>(Order::Acquire));
  InstructionLabels events{.first = fence_if(mark != Any, mark)};
  if (events.first) events.first->written = order;
  return events;
}

/// An access, and what its instructions must do. One sequence serves both outcomes of a compare-exchange, so
/// it has the orders of both.
struct CompiledAccess {
  explicit CompiledAccess(const OperationShape& shape)
      : compares(shape.kind == Kind::CompareExchange),
        updates(compares || shape.kind == Kind::Update),
        is_seq_cst(shape.mode.order == Order::SeqCst || (compares && shape.failure == Order::SeqCst)),
        must_acquire(shape.kind != Kind::Store &&
                     (acquires(shape.mode.order) || (compares && acquires(shape.failure)))),
        must_release(shape.kind != Kind::Load && (is_seq_cst || releases(shape.mode.order))) {
    const auto half = [](Tag kind, Order order) {
      return EventLabel{{kind, order == Order::Plain ? Tag::NonAtomic : Tag::Atomic}, Scope::System, order};
    };
    const Order order = shape.mode.order;
    const auto or_relaxed = [&](Order other_half, Order own_half) {
      return order == Order::AcqRel ? own_half : order == other_half ? Order::Relaxed : order;
    };
    if (shape.kind != Kind::Store) events.first = half(Tag::Read, or_relaxed(Order::Release, Order::Acquire));
    if (shape.kind != Kind::Load) events.write = half(Tag::Write, or_relaxed(Order::Acquire, Order::Release));
  }

  void tag_read(Tag tag, bool is_wanted = true) {
    if (events.first) events.first->tags.add(tag, is_wanted);
  }
  void tag_write(Tag tag, bool is_wanted = true) {
    if (events.write) events.write->tags.add(tag, is_wanted);
  }
  void tag_both(Tag tag, bool is_wanted = true) {
    tag_read(tag, is_wanted);
    tag_write(tag, is_wanted);
  }

  const bool compares;
  const bool updates;
  const bool is_seq_cst;
  const bool must_acquire;
  const bool must_release;
  InstructionLabels events;
};

void map_to_x86(CompiledAccess& access) {
  access.tag_both(Tag::Rmw, access.updates);
  access.events.trailing_fence = fence_if(access.is_seq_cst && !access.events.first, Tag::Mfence);
}

void map_to_arm(CompiledAccess& access) {
  access.tag_read(Tag::Acquire, access.must_acquire);
  access.tag_write(Tag::Release, access.must_release);
  access.events.branches_on_read = access.compares;
}

void map_to_riscv(CompiledAccess& access) {
  InstructionLabels& events = access.events;
  if (access.compares) {
    access.tag_read(access.is_seq_cst ? Tag::AcqRel : Tag::Acquire, access.must_acquire);
    access.tag_write(Tag::Release, access.must_release);
    events.branches_on_read = events.branches_on_write = true;
  } else if (access.updates) {
    access.tag_both(Tag::Rmw);
    access.tag_both(Tag::Acquire, access.must_acquire && !access.must_release);
    access.tag_both(Tag::Release, access.must_release && !access.must_acquire);
    access.tag_both(Tag::AcqRel, access.must_acquire && access.must_release);
  } else if (events.write) {
    events.leading_fence = fence_if(access.must_release, Tag::FenceRwToW);
  } else {
    events.leading_fence = fence_if(access.is_seq_cst, Tag::FenceRwToRw);
    events.trailing_fence = fence_if(access.must_acquire, Tag::FenceRToRw);
  }
}

void map_to_power(CompiledAccess& access) {
  InstructionLabels& events = access.events;
  events.leading_fence =
      fence_if(access.is_seq_cst || access.must_release, access.is_seq_cst ? Tag::Sync : Tag::Lwsync);
  events.branches_on_read = access.updates ? access.compares : access.must_acquire;
  events.branches_on_write = access.updates;
  events.trailing_fence = fence_if(access.must_acquire, Tag::Isync);
}

}  // namespace

InstructionLabels compiled_events(Vocabulary cpu, const OperationShape& shape) {
  if (shape.kind == Kind::Fence) return compiled_fence(cpu, shape.mode.order);
  CompiledAccess access(shape);
  access.tag_both(Tag::Exclusive, access.updates);
  constexpr std::array mappings = {map_to_x86, map_to_arm, map_to_riscv, map_to_power};
  mappings.at(static_cast<int>(cpu) - static_cast<int>(Vocabulary::X86))(access);
  InstructionLabels& events = access.events;
  if (access.compares) {
    events.failed_read = events.first;
    events.failed_read->written = shape.failure;
  }
  return events;
}

}  // namespace fenceline
