#include "ir/demangle.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <memory>

namespace fenceline::ir {
namespace {

/// Takes a length, and so many letters, from the start of the text. Empty if they are not there.
std::string_view take_identifier(std::string_view& text, bool may_have_separator) {
  std::size_t size = 0;
  std::string_view rest = text.substr(std::from_chars(text.begin(), text.end(), size).ptr - text.begin());
  if (may_have_separator && rest.starts_with('_')) rest.remove_prefix(1);
  if (size == 0 || size > rest.size()) return {};
  text = rest.substr(size);
  return rest.substr(0, size);
}

std::string unescaped(std::string_view part) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> escapes = {{{"$LT$", "<"},
                                                                                     {"$GT$", ">"},
                                                                                     {"$LP$", "("},
                                                                                     {"$RP$", ")"},
                                                                                     {"$RF$", "&"},
                                                                                     {"$BP$", "*"},
                                                                                     {"$SP$", "@"},
                                                                                     {"$C$", ","},
                                                                                     {"..", "::"}}};
  // A letter by its code, as in "$u20$".
  constexpr std::size_t code_size = 5;
  if (part.starts_with("_$")) part.remove_prefix(1);
  std::string text;
  while (!part.empty()) {
    const auto* const escape =
        std::ranges::find_if(escapes, [&](const auto& row) { return part.starts_with(row.first); });
    if (escape != escapes.end()) {
      text += escape->second;
      part.remove_prefix(escape->first.size());
    } else if (part.starts_with("$u") && part.find('$', 1) == code_size - 1) {
      unsigned code = '?';
      std::from_chars(&part[2], &part[code_size - 1], code, 16);
      text += static_cast<char>(code);
      part.remove_prefix(code_size);
    } else {
      text += part.front();
      part.remove_prefix(1);
    }
  }
  return text == "{{closure}}" ? "closure" : text;
}

/// Of a symbol in rustc's newer form, if it is a plain path. That is what a static variable has.
std::optional<std::string> plain_path_in(std::string_view symbol) {
  if (!symbol.starts_with("_RN")) return std::nullopt;
  symbol.remove_prefix(2);
  std::size_t parts = 1;
  for (; symbol.size() > 2 && symbol.starts_with('N'); ++parts) symbol.remove_prefix(2);
  if (!symbol.starts_with('C')) return std::nullopt;
  symbol.remove_prefix(1);
  std::string path;
  while (parts-- > 0) {
    // A hash that tells equal names apart.
    if (symbol.starts_with('s')) symbol.remove_prefix(symbol.find('_') + 1);
    if (symbol.starts_with('0')) {
      symbol.remove_prefix(1);
      continue;
    }
    const std::string_view part = take_identifier(symbol, true);
    if (part.empty()) return std::nullopt;
    path.append(path.empty() ? "" : "::").append(part);
  }
  return path;
}

/// "f(int) const" without all that follows the name.
std::string without_parameters(const std::string& name) {
  std::size_t at = name.rfind(')');
  if (at == std::string::npos || name.find("::", at) != std::string::npos) return name;
  for (int depth = 1; depth > 0 && at > 0;) {
    --at;
    depth += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
  }
  return at > 0 ? name.substr(0, at) : name;
}

}  // namespace

std::optional<std::string> rust_path_in(std::string_view symbol) {
  // Its last part is "h" and a hash.
  constexpr std::size_t hash_size = 17;
  if (!symbol.starts_with("_ZN")) return std::nullopt;
  symbol.remove_prefix(3);
  std::string path;
  for (std::string_view part; !(part = take_identifier(symbol, false)).empty();) {
    if (symbol.starts_with('E') && part.size() == hash_size && part.starts_with('h') &&
        part.find_first_not_of("0123456789abcdef", 1) == std::string_view::npos)
      return path;
    path.append(path.empty() ? "" : "::").append(unescaped(part));
  }
  return std::nullopt;
}

std::string demangled(std::string_view symbol) {
  if (const std::optional<std::string> path = rust_path_in(symbol)) return *path;
  std::string name(symbol);
  if (!symbol.starts_with("_Z")) return plain_path_in(symbol).value_or(name);
  int status = 0;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, &status), std::free);
  return text ? without_parameters(text.get()) : name;
}

}  // namespace fenceline::ir
