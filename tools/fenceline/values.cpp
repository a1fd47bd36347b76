#include "values.hpp"

#include <fenceline/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <sstream>

namespace fenceline::command {
namespace {

/// Empty parts are kept.
std::vector<std::string> split_at_commas(const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream stream(text + ',');
  for (std::string part; std::getline(stream, part, ',');) parts.push_back(part);
  return parts;
}

}  // namespace

std::chrono::duration<double> read_timeout(const std::string& word) {
  constexpr double longest = 1e9;
  double seconds = 0;
  if (!read_number(word, seconds) || !(seconds > 0)) {
    throw Error(fmt::format("--timeout takes a positive number of seconds, not '{}'", word));
  }
  return std::chrono::duration<double>(std::min(seconds, longest));
}

std::size_t read_size(const std::string& word) {
  const std::size_t digits = std::min(word.find_first_not_of("0123456789."), word.size());
  std::string unit = word.substr(digits);
  for (char& c : unit) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (unit.size() > 1 && (unit.substr(1) == "b" || unit.substr(1) == "ib")) unit.resize(1);
  const std::size_t power = unit.size() > 1 ? std::string::npos : std::string_view("bkmgt").find(unit);
  double number = 0;
  if (!read_number(std::string_view(word).substr(0, digits), number) || !(number > 0) ||
      power == std::string::npos) {
    throw Error(fmt::format("--max-memory takes a size such as 500M or 2G, not '{}'", word));
  }
  constexpr double largest = 1e18;
  return static_cast<std::size_t>(std::min(std::ldexp(number, 10 * static_cast<int>(power)), largest));
}

Part read_part(std::string_view option, std::string_view word) {
  const std::size_t slash = word.find('/');
  Part part;
  if (slash == std::string_view::npos || !read_number(word.substr(0, slash), part.index) ||
      !read_number(word.substr(slash + 1), part.count) || part.index < 1 || part.index > part.count) {
    throw Error(fmt::format("{} takes I/N with I from 1 to N, such as 2/8, not '{}'", option, word));
  }
  return part;
}

std::vector<unsigned> read_sides(std::string_view option, const std::string& word) {
  std::vector<unsigned> sides;
  const auto add = [&](const std::string& part) {
    return read_number(part, sides.emplace_back()) && sides.back() > 0;
  };
  if (!std::ranges::all_of(split_at_commas(word), add) || sides.empty() || sides.size() > 3) {
    throw Error(
        fmt::format("{} takes one to three positive numbers, such as 64 or 16,16, not '{}'", option, word));
  }
  return sides;
}

std::pair<std::string, std::vector<std::string>> read_assignment(const std::string& word) {
  const std::size_t equals = word.find('=');
  std::vector<std::string> values;
  if (equals != 0 && equals != std::string::npos) values = split_at_commas(word.substr(equals + 1));
  if (values.empty() || std::ranges::count(values, "") > 0)
    throw Error(
        fmt::format("--set takes NAME=VALUE, or several values with commas between them, not '{}'", word));
  return {word.substr(0, equals), values};
}

}  // namespace fenceline::command
