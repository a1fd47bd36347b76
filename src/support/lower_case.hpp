#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace fenceline {

inline std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), [](unsigned char c) { return std::tolower(c); });
  return result;
}

}  // namespace fenceline
