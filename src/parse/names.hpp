#pragma once

#include <iterator>
#include <string_view>

#include "support/lexer.hpp"

namespace fenceline::parse {

/// The row of `table` that has this `name`, or null.
template <typename Table>
auto find_row(const Table& table, std::string_view name) -> decltype(&*std::begin(table)) {
  for (const auto& row : table) {
    if (same_text(row.name, name)) return &row;
  }
  return nullptr;
}

/// Each removes the part if it is there, and says whether it was.
inline bool strip_prefix(std::string_view& word, std::string_view prefix) {
  const bool found = word.starts_with(prefix);
  if (found) word.remove_prefix(prefix.size());
  return found;
}

inline bool strip_suffix(std::string_view& word, std::string_view suffix) {
  const bool found = word.ends_with(suffix);
  if (found) word.remove_suffix(suffix.size());
  return found;
}

}  // namespace fenceline::parse
