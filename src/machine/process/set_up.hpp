#pragma once

#include "machine/primitive.hpp"
#include "machine/process/process.hpp"

namespace fenceline::machine {

/// Who has chosen the operation of an instruction. The standard library's atomic operations only pass on the
/// choice of their callers.
enum class Author : std::uint8_t { User, Standard, Caller };

/// The address of the cell that `fenceline_send` writes. It accompanies an address that no object has.
constexpr Address address_of_box(std::size_t thread, bool is_end) {
  return companion_of(1 + 2 * thread + static_cast<std::size_t>(is_end));
}

/// A program that has run up to its first thread or its first choice. All its processes start from there.
class SetUp {
 public:
  /// The image must outlive it. Throws `Interrupted`.
  SetUp(const Image& its_image, const Deadline& deadline);
  SetUp(const SetUp&) = delete;

  const Image& image;
  /// By routine.
  const std::vector<Primitive> primitives;
  /// By instruction: the innermost of its places that is outside the standard library; and `Image::pointees`.
  const std::vector<PlaceId> user_places;
  const std::vector<TypeId> pointees;
  const std::vector<Author> authors;
  /// The index of the clock among the thread-locals, or `no_id`.
  const std::uint32_t clock;
  const WideValues wide_values;
  const Shape no_shape;
  const Process process;
};

}  // namespace fenceline::machine
