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

}  // namespace fenceline::command
