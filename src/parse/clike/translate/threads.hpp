#pragma once

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// Threads that share one body.
struct ThreadGroup {
  const Declaration* syntax = nullptr;
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Adds every thread to the program, named and placed, and its coordinates to the context.
std::vector<ThreadGroup> place_threads(Context& context, const std::vector<Declaration>& test);

}  // namespace fenceline::parse::clike
