// The events of the kernel's macros, as tools/memory-model/Documentation/herd-representation.txt has them. A
// fully ordered update is its two halves, marked as such, with no fences around them.

#include <algorithm>
#include <array>

#include "vocabulary/labels.hpp"

namespace fenceline {
namespace {

/// A grace period that is not `SeqCst` is one that has not ended.
EventLabel linux_fence(const Mode& mode) {
  const Tag by_order = mode.order == Order::Acquire   ? Tag::Rmb
                       : mode.order == Order::Release ? Tag::Wmb
                                                      : Tag::SeqCst;
  Tags tags{Tag::Fence, mode.mark == Tag::Any ? by_order : mode.mark};
  tags.add(Tag::Failed,
           (mode.mark == Tag::SyncRcu || mode.mark == Tag::SyncSrcu) && mode.order != Order::SeqCst);
  return {tags, Scope::System};
}

EventLabel linux_access(Tag kind, Order order, Tag mark) {
  if (order == Order::Plain) return {{kind, Tag::NonAtomic}, Scope::System};
  const Tag annotation = order == Order::SeqCst                          ? Tag::SeqCst
                         : order == Order::Acquire && kind == Tag::Read  ? Tag::Acquire
                         : order == Order::Release && kind == Tag::Write ? Tag::Release
                                                                         : Tag::Relaxed;
  return {{kind, Tag::Atomic, annotation, mark}, Scope::System};
}

}  // namespace

InstructionLabels linux_events(const OperationShape& shape) {
  using enum OperationShape::Kind;
  const Mode& mode = shape.mode;
  if (shape.kind == Fence) return {.first = linux_fence(mode)};
  if (mode.mark == Tag::SyncSrcu) return {.write = linux_fence(mode)};
  const bool locks = mode.mark == Tag::LockRead;
  InstructionLabels events;
  if (shape.kind != Store) events.first = linux_access(Tag::Read, mode.order, mode.mark);
  if (shape.kind != Load)
    events.write = linux_access(Tag::Write, mode.order, locks ? Tag::LockWrite : mode.mark);
  if (!events.first || !events.write) return events;
  events.first->tags.add(Tag::Reduction, shape.reduction);
  events.first->tags.add(Tag::Rmw);
  events.write->tags.add(Tag::Rmw);
  if (shape.kind == CompareExchange)
    events.failed_read = linux_access(Tag::Read, Order::Relaxed, locks ? Tag::LockFail : Tag::Any);
  return events;
}

std::string linux_text(const EventLabel& label) {
  struct Word {
    Tag tag;
    std::string_view text;
  };
  // The first that applies says the most.
  static constexpr auto words = std::to_array<Word>({
      {Tag::Rmb, "rmb"},
      {Tag::Wmb, "wmb"},
      {Tag::CompilerBarrier, "compiler"},
      {Tag::BeforeAtomic, "before-atomic"},
      {Tag::AfterAtomic, "after-atomic"},
      {Tag::AfterSpinlock, "after-spinlock"},
      {Tag::AfterUnlockLock, "after-unlock-lock"},
      {Tag::AfterSrcuReadUnlock, "after-srcu-read-unlock"},
      {Tag::RcuLock, "rcu-lock"},
      {Tag::RcuUnlock, "rcu-unlock"},
      {Tag::SyncRcu, "sync-rcu"},
      {Tag::SrcuLock, "srcu-lock"},
      {Tag::SrcuUnlock, "srcu-unlock"},
      {Tag::SyncSrcu, "sync-srcu"},
      {Tag::LockRead, "lock"},
      {Tag::LockWrite, "lock"},
      {Tag::Unlock, "unlock"},
      {Tag::LockFail, "failed-lock"},
      {Tag::ReadLocked, "is-locked"},
      {Tag::Reduction, "noreturn"},
      {Tag::SeqCst, "mb"},
      {Tag::Acquire, "acquire"},
      {Tag::Release, "release"},
      {Tag::Relaxed, "once"},
  });
  const auto* const word =
      std::ranges::find_if(words, [&](const Word& one) { return label.tags.has(one.tag); });
  return word == words.end() ? "" : std::string(word->text);
}

}  // namespace fenceline
