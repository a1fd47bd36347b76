#include "machine/memory.hpp"

namespace fenceline::machine {

Memory::Memory(std::span<const Object> objects) {
  for (std::size_t index = 0; index < objects.size(); ++index) {
    const std::size_t first = cell_at_byte_.size();
    Value size = objects[index].size;
    for (const Cell& one : objects[index].cells) size = std::max(size, one.offset + 1);
    cell_at_byte_.resize(first + size, no_cell);
    first_byte_.push_back(cell_at_byte_.size());
    for (const Cell& one : objects[index].cells) {
      cell_at_byte_[first + one.offset] = static_cast<CellId>(cells_.size());
      cells_.push_back({&one, address_of(index, one.offset)});
    }
  }
}

}  // namespace fenceline::machine
