#include "vocabulary/cpu_fences.hpp"

#include <algorithm>

#include "support/lower_case.hpp"

namespace fenceline {
namespace {

struct OrderedFence {
  Vocabulary cpu;
  Order order;
  Tag fence;
};
constexpr auto ordered_fences = std::to_array<OrderedFence>({
    {Vocabulary::X86, Order::SeqCst, Tag::Mfence},
    {Vocabulary::Riscv, Order::Acquire, Tag::FenceRToRw},
    {Vocabulary::Riscv, Order::Release, Tag::FenceRwToW},
    {Vocabulary::Riscv, Order::AcqRel, Tag::FenceTso},
    {Vocabulary::Riscv, Order::SeqCst, Tag::FenceRwToRw},
    {Vocabulary::Power, Order::AcqRel, Tag::Lwsync},
    {Vocabulary::Power, Order::SeqCst, Tag::Sync},
});

/// Of each three tags from `DmbSy` on.
constexpr std::array orders_of_arm_barriers = {Order::SeqCst, Order::Acquire, Order::Release};

}  // namespace

Mode mode_of_fence(Tag fence) {
  if (fence >= Tag::DmbSy && fence < Tag::Isb) {
    const int place = (static_cast<int>(fence) - static_cast<int>(Tag::DmbSy)) % 3;
    const Tag full = fence + -place;
    return {.order = orders_of_arm_barriers.at(place),
            .scope = Scope::System,
            .mark = full == Tag::DmbIsh ? Tag::Any : full};
  }
  const auto* const row = std::ranges::find(ordered_fences, fence, &OrderedFence::fence);
  if (row == ordered_fences.end()) return {.scope = Scope::System, .mark = fence};
  return {.order = row->order, .scope = Scope::System};
}

Tag fence_of_mode(Vocabulary cpu, const Mode& mode) {
  if (mode.order == Order::Plain) return mode.mark;
  if (cpu == Vocabulary::Arm) {
    const auto place = std::ranges::find(orders_of_arm_barriers, mode.order) - orders_of_arm_barriers.begin();
    return (mode.mark == Tag::Any ? Tag::DmbIsh : mode.mark) + static_cast<int>(place % 3);
  }
  // The weakest that is enough.
  return std::ranges::find_if(ordered_fences,
                              [&](const OrderedFence& row) {
                                return row.cpu == cpu && (row.order == mode.order ||
                                                          row.order >= std::max(mode.order, Order::AcqRel));
                              })
      ->fence;
}

std::string spell_cpu_fence(Tag fence) {
  const auto names = builtin_names();
  std::string text(
      std::ranges::find(names, decltype(BuiltinName::meaning)(fence), &BuiltinName::meaning)->name);
  if (fence < Tag::DmbSy || fence > Tag::Isb) text = lower_case(text);
  if (fence == Tag::FenceTso || fence == Tag::FenceI) return text;
  for (const char separator : {' ', ','}) {
    if (const std::size_t dot = text.find('.'); dot != std::string::npos) text[dot] = separator;
  }
  return text;
}

}  // namespace fenceline
