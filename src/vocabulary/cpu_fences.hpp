#pragma once

#include <string>

#include "vocabulary/mode.hpp"

/// A CPU's fences as modes, so that `fix` can tell which of two is stronger.
///
/// A full fence has the order `SeqCst`, and a lighter one the order that is most like it. On Arm, the `mark`
/// is then the full barrier of the same kind and domain, or none for `DMB ISH`. Any other fence has only its
/// `mark`.
namespace fenceline {

Mode mode_of_fence(Tag fence);
Tag fence_of_mode(Vocabulary cpu, const Mode& mode);
/// "DMB ISHLD", "fence rw,w" or "lwsync".
std::string spell_cpu_fence(Tag fence);

}  // namespace fenceline
