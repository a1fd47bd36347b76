#pragma once

#include <charconv>
#include <chrono>
#include <string>
#include <string_view>

#include "arguments.hpp"

/// Reads the values of options. For a bad value, `read_number` gives false, and the others throw `Error`.
namespace fenceline::command {

template <class Number>
bool read_number(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

std::chrono::duration<double> read_timeout(const std::string& word);
/// A number of bytes, or of K, M, G or T, each 1024 times the last.
std::size_t read_size(const std::string& word);
Part read_part(std::string_view option, std::string_view word);
/// One to three positive numbers, with commas between them.
std::vector<unsigned> read_sides(std::string_view option, const std::string& word);
/// `NAME=V[,V...]`. Only the file can tell which values are good.
std::pair<std::string, std::vector<std::string>> read_assignment(const std::string& word);

}  // namespace fenceline::command
