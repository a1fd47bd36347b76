#pragma once

#include <deque>

#include "execution/execution.hpp"
#include "machine/process/set_up.hpp"

namespace fenceline::explore {

/// What an execution of a real program points to.
struct Storage {
  TestLayout layout{.is_program = true};
  std::vector<Object> objects;
  std::deque<Origin> origins;
  std::deque<std::string> texts;

  std::string_view keep(std::string text) { return texts.emplace_back(std::move(text)); }
  /// With no frames.
  Origin& add_origin(const machine::Process& process, const machine::Spot& spot) {
    const machine::PlaceId place = process.user_place_at(spot);
    return origins.emplace_back(Origin{.span = {place, place}});
  }
};

/// Of an execution that is still being made.
inline Storage& storage_of(Execution& execution) {
  return *static_cast<Storage*>(const_cast<void*>(execution.storage.get()));
}

/// The thread that a box belongs to, if the address is that of a box.
inline std::optional<std::size_t> owner_of_box(machine::Address address) {
  const std::uint64_t number = machine::accompanied_by(address) - 1;
  return machine::is_companion(address) && number < 2 * machine::most_threads ? std::optional(number / 2)
                                                                              : std::nullopt;
}

}  // namespace fenceline::explore
