#include "machine/process/objects.hpp"

#include <cstdlib>
#include <cstring>

namespace fenceline::machine {

Objects::Objects(const Image& image, const Shape& shape, std::span<const Claim> cells, const Objects* origin)
    : image_(image), shape_(shape), cells_(cells), origin_(origin) {}

const Body* Objects::known(Address address) const {
  const auto found = slots_.find(start_of(address));
  if (found != slots_.end()) return bodies_[found->second.body];
  return origin_ != nullptr ? origin_->known(address) : nullptr;
}

Objects::Slot& Objects::find_slot(Address start) {
  const auto [found, is_new] = slots_.try_emplace(start);
  Slot& slot = found->second;
  if (!is_new || start >= 2 * large_bit) return slot;
  if (origin_ != nullptr) {
    if (const auto original = origin_->slots_.find(start); original != origin_->slots_.end()) {
      copy_from(original->second, slot);
      return slot;
    }
  }
  const std::uint64_t number = (start >> 20U) % small_slots;
  const bool is_small = (start & large_bit) == 0;
  if (owner_of(start) != 0) {
    if (is_small && number < image_.thread_locals.size())
      add_variable(image_.thread_locals[number], Body::Kind::ThreadLocal, start, slot);
    return slot;
  }
  const auto global = is_small ? image_.globals.begin() + std::min(number - 1, image_.globals.size())
                               : std::ranges::find(image_.globals, start, &Variable::address);
  if (global == image_.globals.end() || global->address != start) return slot;
  using enum Body::Kind;
  add_variable(*global, global->is_missing ? Missing : global->is_constant ? Constant : Global, start, slot);
  return slot;
}

void Objects::copy_from(const Slot& original, Slot& slot) {
  slot.tries = original.tries;
  const Body* const model = origin_->bodies_[original.body];
  if (model == nullptr) return;
  Body& body =
      body_for(slot, model->start, model->kind, model->size, model->variable, model->is_zeroed, model->maker);
  slot.body = body.id + 1;
  body.life = model->life;
  body.story = model->story;
  body.granules_in_use = model->granules_in_use;
  for (std::size_t index = 0; index < body.granules_in_use; ++index) {
    if (model->granules[index].set == 0) continue;
    body.granules[index].bits = model->granules[index].bits;
    body.granules[index].set = model->granules[index].set;
  }
}

void Objects::add_variable(const Variable& variable, Body::Kind kind, Address start, Slot& slot) {
  Body& body = body_for(slot, start, kind, variable.size, &variable, true);
  slot.body = body.id + 1;
  body.life = Body::alive;
  const std::size_t size = std::min<std::size_t>(variable.bytes.size(), variable.size);
  body.granules_in_use = (size + 7) / 8;
  for (std::size_t offset = 0; offset < size; offset += 8) {
    std::memcpy(&body.granules[offset / 8].bits, &variable.bytes[offset],
                std::min<std::size_t>(8, size - offset));
    body.granules[offset / 8].set = UINT64_MAX;
  }
}

Body& Objects::body_for(Slot& slot, Address start, Body::Kind kind, std::uint64_t size,
                        const Variable* variable, bool is_zeroed, Body::Maker maker) {
  for (Body* const body : slot.known) {
    if (body->size == size && body->variable == variable && body->is_zeroed == is_zeroed &&
        body->maker == maker)
      return *body;
  }
  Body& body = owned_.emplace_back(Body{.start = start,
                                        .size = size,
                                        .kind = kind,
                                        .is_zeroed = is_zeroed,
                                        .maker = maker,
                                        .variable = variable,
                                        .id = static_cast<std::uint32_t>(owned_.size())});
  bodies_.push_back(&body);
  slot.known.push_back(&body);
  // The pages of a large object take no memory until they are written.
  body.granules = {static_cast<Granule*>(std::calloc(size / 8 + 1, sizeof(Granule))), std::free};
  if (!body.granules) throw std::bad_alloc();
  const bool is_own = kind == Body::Kind::Local || kind == Body::Kind::ThreadLocal;
  if (is_own && !shape_.shared_locals.contains(start))
    body.only_user = static_cast<std::uint32_t>(owner_of(start) - 1);
  body.cells = {std::ranges::lower_bound(cells_, start, {}, &Claim::address),
                std::ranges::lower_bound(cells_, start + size, {}, &Claim::address)};
  for (const Claim& cell : body.cells) {
    for (std::uint64_t byte = cell.address - start; byte < std::min(size, cell.address - start + cell.size);
         ++byte)
      body.granules[byte / 8].cell_bytes |= 1U << byte % 8;
  }
  return body;
}

}  // namespace fenceline::machine
