// What cannot be derived from the axioms is declared in a comment, which herd7 skips.

#include <fmt/format.h>

#include <algorithm>

#include "cat/syntax.hpp"

namespace fenceline::cat {
namespace {

constexpr std::string_view declaration_marker = "fenceline:";

template <typename T>
void declare(std::optional<T>& known, T value, const Source& source, Span comment) {
  if (known && known != value) throw source.error(comment, "this contradicts an earlier declaration");
  known = value;
}

void read_declaration(const Source& source, Span comment, Declarations& declarations) {
  const std::string text = source.flat_text({comment.begin + 2, comment.end - 2});
  std::string_view words = text;
  const auto trim = [&] {
    if (words.starts_with(' ')) words.remove_prefix(1);
    if (words.ends_with(' ')) words.remove_suffix(1);
  };
  trim();
  if (!words.starts_with(declaration_marker)) return;
  words.remove_prefix(declaration_marker.size());
  trim();
  if (words == "coherence total" || words == "coherence partial")
    return declare(declarations.total_coherence, words.ends_with("total"), source, comment);
  if (words == "dialect herd7" || words == "dialect fenceline")
    return declare(declarations.is_herd7s, words.ends_with("herd7"), source, comment);
  if (words == "vocabulary any") {
    declarations.takes_any_vocabulary = true;
    return;
  }
  for (const Vocabulary vocabulary : vocabularies) {
    if (words == fmt::format("vocabulary {}", name_of(vocabulary)))
      return declare(declarations.vocabulary, vocabulary, source, comment);
  }
  throw source.error(comment,
                     "expected 'vocabulary' with C, PTX, Vulkan, x86, Arm, RISC-V, POWER, Linux or any, "
                     "'coherence' with total or partial, or 'dialect' with herd7 or fenceline, "
                     "after 'fenceline:'");
}

/// The length of the `(* *)` comment that `text` starts with. Comments nest.
std::size_t comment_length(std::string_view text) {
  std::size_t at = 2;
  for (int depth = 1; depth > 0 && at < text.size();) {
    const int change = text.substr(at, 2) == "(*" ? 1 : text.substr(at, 2) == "*)" ? -1 : 0;
    depth += change;
    at += change == 0 ? 1 : 2;
  }
  return at;
}

}  // namespace

void read_declarations(const Source& source, Span blanks, Declarations& declarations) {
  if (source.text(blanks).find(declaration_marker) == std::string_view::npos) return;
  for (std::uint32_t at = blanks.begin; at < blanks.end;) {
    const std::string_view rest = source.text({at, blanks.end});
    std::size_t length = 1;
    if (rest.starts_with("(*")) {
      length = comment_length(rest);
      read_declaration(source, {at, static_cast<std::uint32_t>(at + length)}, declarations);
    } else if (rest.starts_with("/*")) {
      length = rest.find("*/", 2) + 2;
    } else if (rest.starts_with("//") || rest.starts_with('#')) {
      length = std::min(rest.find_first_of("\r\n"), rest.size());
    }
    at += length;
  }
}

}  // namespace fenceline::cat
