#pragma once

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "parse/names.hpp"
#include "support/lexer.hpp"

namespace fenceline::parse::clike {

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  for (const std::string_view other : words) {
    if (same_text(word, other)) return true;
  }
  return false;
}

template <typename Table>
void add_names(const Table& table, std::vector<std::string>& names) {
  for (const auto& row : table) names.emplace_back(row.name);
}

/// The parts of `text` between any of the `separators`, less the empty ones.
inline std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t begin = 0;
       (begin = text.find_first_not_of(separators, begin)) != std::string_view::npos;) {
    parts.push_back(text.substr(begin, text.find_first_of(separators, begin) - begin));
    begin += parts.back().size();
  }
  return parts;
}

}  // namespace fenceline::parse::clike
