#pragma once

#include "spirv/translation.hpp"

namespace fenceline::spirv {

/// The layout of an image whose size the user has given, or else of one that is as large as the launch.
Picture picture_of(Translation& in, const Type& image, const std::optional<machine::Triple>& size);

/// Its texels as arrays, with x last.
const Type& type_of(Translation& in, const Type& image, const Picture& picture);

}  // namespace fenceline::spirv
