#pragma once

namespace fenceline {

/// The lanes of a warp in CUDA and PTX.
inline constexpr int warp_size = 32;

}  // namespace fenceline
