#include "execution/layout.hpp"

#include <array>

namespace fenceline {

int TestLayout::group(ThreadId thread, Scope scope) const {
  const Placement& place = threads[thread].placement;
  // Vulkan has a single device.
  const int device = vocabulary == Vocabulary::Vulkan ? 0 : place.device;
  // In the order of `Scope`.
  const std::array groups = {0, *place.subgroup, place.workgroup, place.cluster, place.queue_family, device,
                             0};
  return groups[static_cast<std::size_t>(scope)];
}

std::string TestLayout::value_text(Value value, IntType type) const {
  if (const Cell* const target = value > 0 ? cell_at(value) : nullptr) {
    // The first member of a struct has the struct's address.
    const std::string whole = target->name.substr(0, target->name.find('.'));
    const Cell* const first = objects[object_of(value)].cells.data();
    const bool is_first = target == first || !(target - 1)->name.starts_with(whole + ".");
    return "&" + (is_first ? whole : target->name);
  }
  return type.is_signed ? std::to_string(value) : std::to_string(static_cast<std::uint64_t>(value));
}

}  // namespace fenceline
