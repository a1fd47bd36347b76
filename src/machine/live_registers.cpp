#include "machine/live_registers.hpp"

#include <fmt/format.h>

namespace fenceline::machine {

Error too_many_live_registers(const Image& image, const Routine& routine, PlaceId place) {
  const std::string message = fmt::format(
      "'{}' keeps too many registers live: the limit is {} at once, and {} summed over its accesses or its "
      "branches",
      routine.name, most_live_at_once, most_live_in_all);
  const Frame frame = place != no_id ? image.places[place].frame : Frame();
  return frame.line > 0 ? Error(message, {frame.file, frame.line, std::max(frame.column, 1)})
                        : Error(message);
}

}  // namespace fenceline::machine
