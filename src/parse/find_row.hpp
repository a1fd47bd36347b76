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

}  // namespace fenceline::parse
