// Names the bytes of a value, as its source would.

#include <fmt/format.h>

#include "machine/image.hpp"

namespace fenceline::machine {

Part part_of(const Image& image, TypeId whole, std::uint64_t offset, std::uint64_t size) {
  Part part{.type = whole};
  // An array of no size is the flexible end of a struct, which has any length.
  const auto is_open = [&](const Type& type) { return type.size == 0 && type.element != no_id; };
  while (part.type != no_id) {
    const Type& type = image.types[part.type];
    if (type.element != no_id) {
      const std::uint64_t stride = image.types[type.element].size;
      if (stride == 0 || offset % stride + size > stride) break;
      part.path += fmt::format("[{}]", offset / stride);
      part.type = type.element;
      offset %= stride;
      continue;
    }
    const auto holds = [&](const Type::Member& member) {
      if (member.type == no_id || offset < member.offset) return false;
      const Type& inner = image.types[member.type];
      return offset - member.offset + size <= inner.size || is_open(inner);
    };
    // A member may lie in the padding at the end of a base class.
    const Type::Member* member = nullptr;
    for (const Type::Member& other : type.members) {
      if (holds(other) && (member == nullptr || other.offset > member->offset)) member = &other;
    }
    if (member == nullptr) break;
    if (!type.is_standard && !member->name.empty()) part.path += '.' + member->name;
    part.type = member->type;
    offset -= member->offset;
  }
  return part;
}

}  // namespace fenceline::machine
