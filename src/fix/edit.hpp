#pragma once

#include <string>
#include <vector>

#include "support/source.hpp"

namespace fenceline::fixes {

/// Puts `text` in place of `span`, which may be empty.
struct Edit {
  Span span;
  std::string text;
  /// The statement or expression that it belongs to. Insertions at one offset nest as their owners do.
  Span owner;
};

/// Puts edits that do not overlap in the order of the text, which the functions below need.
void sort_edits(std::vector<Edit>& edits);

std::string apply_edits(const Source& source, const std::vector<Edit>& edits);
std::string unified_diff(const Source& source, const std::vector<Edit>& edits);

}  // namespace fenceline::fixes
