#include "ptx/names.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace fenceline::ptx {
namespace {

constexpr auto source_numbers = std::to_array<Word<DataType>>({
    // clang-format off
    {"bool", unsigned_type(8)}, {"char", signed_type(8)}, {"signed char", signed_type(8)},
    {"unsigned char", unsigned_type(8)}, {"short", signed_type(16)}, {"unsigned short", unsigned_type(16)},
    {"int", s32}, {"unsigned int", u32}, {"long", signed_type(64)}, {"unsigned long", u64},
    {"long long", signed_type(64)}, {"unsigned long long", u64},
    {"float", f32}, {"double", f64}, {"__half", f16}, {"__nv_bfloat16", bf16},
    // clang-format on
});

std::string demangle(std::string_view symbol) {
  // Each substitution can double the length of the result.
  constexpr std::ptrdiff_t most_substitutions = 64;
  std::string name(symbol);
  if (!name.starts_with("_Z") || std::ranges::count(name, 'S') > most_substitutions) return name;
  int status = 0;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, &status), std::free);
  if (!text) return name;
  name = text.get();
  // nvcc puts what is `static` into a namespace of its own.
  for (const std::string_view hidden : {"_INTERNAL_", "(anonymous namespace)"}) {
    for (std::size_t at = 0, end = 0; (at = name.find(hidden, at)) != std::string::npos &&
                                      (end = name.find("::", at)) != std::string::npos;)
      name.erase(at, end + 2 - at);
  }
  return name;
}

/// Where the last `letter` is that no bracket after it encloses.
std::size_t last_outside_brackets(std::string_view text, char letter) {
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    const char c = text[at];
    if (c == letter && depth == 0) return at;
    depth += static_cast<int>(c == ')' || c == '>' || c == '}') -
             static_cast<int>(c == '(' || c == '<' || c == '{');
  }
  return std::string_view::npos;
}

/// The name, and what is between the brackets after it.
std::pair<std::string_view, std::string_view> split_signature(std::string_view signature) {
  const std::size_t close = signature.rfind(')');
  const std::size_t open = last_outside_brackets(signature.substr(0, close), '(');
  if (close == std::string_view::npos || open == std::string_view::npos) return {signature, {}};
  return {signature.substr(0, open), signature.substr(open + 1, close - open - 1)};
}

SourceType source_type(std::string_view text) {
  const auto drop_qualifiers = [&] {
    for (const std::string_view word : {" restrict", " volatile", " const"})
      text.remove_suffix(text.ends_with(word) ? word.size() : 0);
  };
  text.remove_prefix(text.starts_with(' ') ? 1 : 0);
  drop_qualifiers();
  const bool is_pointer = text.ends_with('*') || text.ends_with('&');
  text.remove_suffix(is_pointer ? 1 : 0);
  drop_qualifiers();
  return {is_pointer, look_up(source_numbers, text)};
}

}  // namespace

std::string function_name(std::string_view symbol) {
  const std::string signature = demangle(symbol);
  const std::string_view name = split_signature(signature).first;
  // Only a template's symbol has a return type.
  const std::size_t blank = last_outside_brackets(name.substr(0, name.rfind("operator")), ' ');
  return std::string(name.ends_with('>') ? name.substr(blank + 1) : name);
}

std::string bare_name(std::string_view name) {
  name.remove_prefix(last_outside_brackets(name, ':') + 1);
  return std::string(name.substr(0, name.find('<')));
}

std::string variable_name(std::string_view symbol) {
  if (symbol.starts_with("__local_depot")) return "local memory";
  // Copies of one variable are numbered: "slots$1", or "slots_$_0".
  if (symbol.starts_with("_Z")) symbol = symbol.substr(0, std::min(symbol.find("_$_"), symbol.find('$')));
  const std::string name = demangle(symbol);
  return symbol.starts_with("_ZZ") ? name.substr(last_outside_brackets(name, ':') + 1) : name;
}

std::vector<SourceType> parameter_types(std::string_view symbol) {
  const std::string signature = demangle(symbol);
  std::vector<SourceType> types;
  for (std::string_view rest = split_signature(signature).second; !rest.empty();) {
    const std::size_t comma = last_outside_brackets(rest, ',');
    types.push_back(source_type(rest.substr(comma + 1)));
    rest = rest.substr(0, comma == std::string_view::npos ? 0 : comma);
  }
  std::ranges::reverse(types);
  return types;
}

}  // namespace fenceline::ptx
