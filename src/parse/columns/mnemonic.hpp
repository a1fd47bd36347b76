#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/lexer.hpp"

namespace fenceline::parse {

/// A row of a table of instructions or modifiers.
template <typename Meaning>
struct Word {
  std::string_view name;
  Meaning meaning;
};

/// The first name that `table` has for `meaning`, or nothing.
template <typename Meaning, std::size_t Size>
constexpr std::string_view name_of(const std::array<Word<Meaning>, Size>& table, Meaning meaning) {
  for (const Word<Meaning>& word : table) {
    if (word.meaning == meaning) return word.name;
  }
  return {};
}

/// Words joined by dots, such as `ld.acquire.gpu`. An instruction takes the words that it knows, in whatever
/// order they were typed, and `finish` refuses the rest.
class Mnemonic {
 public:
  explicit Mnemonic(Tokens& tokens);
  /// From a string in the source. Every error is then at `span`.
  Mnemonic(const Source& source, std::string_view text, Span span);

  [[nodiscard]] Span span() const { return span_; }
  [[nodiscard]] std::string_view head() const { return parts_.front().text; }

  /// The meaning of the first word, if the table has it.
  template <typename Meaning, std::size_t Size>
  std::optional<Meaning> take_head(const std::array<Word<Meaning>, Size>& table) {
    for (const Word<Meaning>& word : table) {
      if (word.name == head()) {
        offered_.clear();
        parts_.front().taken = true;
        return word.meaning;
      }
      offered_.push_back(word.name);
    }
    return std::nullopt;
  }

  [[nodiscard]] bool has(std::string_view name) const;
  bool take(std::string_view name) { return take_part(name) != nullptr; }

  /// The meaning of the table's word that is present. Two of them are an error.
  template <typename Meaning, std::size_t Size>
  std::optional<Meaning> take(const std::array<Word<Meaning>, Size>& table) {
    const Word<Meaning>* found = nullptr;
    for (const Word<Meaning>& word : table) {
      if (!take(word.name)) continue;
      if (found != nullptr) refuse(word.name, "contradicts '." + std::string(found->name) + "'");
      found = &word;
    }
    return found != nullptr ? std::optional(found->meaning) : std::nullopt;
  }

  /// Takes every word that starts with `prefix`.
  void take_all(std::string_view prefix);
  /// Fails at the first word that nothing took.
  void finish() const;

  /// Throws "'.NAME' WHY" at that modifier.
  [[noreturn]] void refuse(std::string_view name, const std::string& why) const;
  /// Throws "'MNEMONIC' WHY".
  [[noreturn]] void fail(std::string_view why) const;

 private:
  struct Part {
    std::string_view text;
    Span span;
    bool taken = false;
  };

  Part* take_part(std::string_view name);

  const Source& source_;
  Span span_;
  std::string_view text_;
  std::vector<Part> parts_;
  /// Every word that was asked for, to suggest one.
  std::vector<std::string_view> offered_;
};

}  // namespace fenceline::parse
