#include "support/utf8.hpp"

#include <utf8proc.h>

namespace fenceline {
namespace {

struct Character {
  std::string_view bytes;
  bool is_printable = false;
  /// One that is not printable is shown as a blank or a '?', which take one column.
  std::size_t columns = 1;
};

/// Removes the first character from `text`, which must not be empty. Returns its code point, which is
/// negative for a byte that is not UTF-8.
utf8proc_int32_t take_code_point(std::string_view& text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                                   static_cast<utf8proc_ssize_t>(text.size()), &code);
  text.remove_prefix(length > 0 ? length : 1);
  return length > 0 ? code : -1;
}

Character take_character(std::string_view& text) {
  const std::string_view whole = text;
  const utf8proc_int32_t code = take_code_point(text);
  Character character{whole.substr(0, whole.size() - text.size())};
  // These two are valid UTF-8, but no XML document may contain them.
  const bool breaks_xml = code == 0xFFFE || code == 0xFFFF;
  character.is_printable = code >= 0 && utf8proc_category(code) != UTF8PROC_CATEGORY_CC && !breaks_xml;
  if (character.is_printable) character.columns = utf8proc_charwidth(code);
  return character;
}

}  // namespace

std::size_t count_characters(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); ++count) take_code_point(text);
  return count;
}

std::size_t display_width(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) columns += take_character(text).columns;
  return columns;
}

std::string_view start_that_fits(std::string_view text, std::size_t columns) {
  std::size_t bytes = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const Character character = take_character(rest);
    if (character.columns > columns) break;
    columns -= character.columns;
    bytes += character.bytes.size();
  }
  return text.substr(0, bytes);
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const Character character = take_character(text);
    if (character.is_printable) {
      result += character.bytes;
    } else {
      result += character.bytes == "\t" || character.bytes == "\n" || character.bytes == "\r" ? ' ' : '?';
    }
  }
  return result;
}

}  // namespace fenceline
