#include "parse/columns/mnemonic.hpp"

#include <fmt/format.h>
#include <fenceline/suggest.hpp>

#include <algorithm>

namespace fenceline::parse {

Mnemonic::Mnemonic(Tokens& tokens) : source_(tokens.source()) {
  constexpr std::size_t usual_parts = 8;
  constexpr std::size_t usual_offers = 64;
  parts_.reserve(usual_parts);
  offered_.reserve(usual_offers);
  do {
    Span span = tokens.expect(Token::Kind::Name, parts_.empty() ? "an instruction" : "a modifier").span;
    while (tokens.accept("::")) span = span.to(tokens.next().span);
    parts_.push_back({source_.text(span), span});
  } while (tokens.accept("."));
  span_ = parts_.front().span.to(parts_.back().span);
  text_ = source_.text(span_);
}

Mnemonic::Mnemonic(const Source& source, std::string_view text, Span span)
    : source_(source), span_(span), text_(text) {
  for (std::size_t begin = 0; begin <= text.size(); begin += parts_.back().text.size() + 1)
    parts_.push_back({text.substr(begin, text.find('.', begin) - begin), span});
}

bool Mnemonic::has(std::string_view name) const {
  return std::ranges::find(parts_, name, &Part::text) != parts_.end();
}

Mnemonic::Part* Mnemonic::take_part(std::string_view name) {
  offered_.push_back(name);
  for (Part& part : parts_) {
    if (part.taken || part.text != name) continue;
    part.taken = true;
    return &part;
  }
  return nullptr;
}

void Mnemonic::take_all(std::string_view prefix) {
  for (Part& part : parts_) part.taken = part.taken || part.text.starts_with(prefix);
}

void Mnemonic::finish() const {
  const auto left = std::ranges::find(parts_, false, &Part::taken);
  if (left == parts_.end()) return;
  if (std::ranges::find(parts_, left->text, &Part::text) != left)
    throw source_.error(left->span, fmt::format("'.{}' is given twice", left->text));
  const std::string hint = suggest(left->text, {offered_.begin(), offered_.end()});
  throw source_.error(left->span,
                      left == parts_.begin()
                          ? fmt::format("unknown instruction '{}'{}", head(), hint)
                          : fmt::format("'{}' has no modifier '.{}'{}", head(), left->text, hint));
}

void Mnemonic::refuse(std::string_view name, const std::string& why) const {
  const auto part = std::ranges::find(parts_, name, &Part::text);
  throw source_.error(part == parts_.end() ? span_ : part->span, fmt::format("'.{}' {}", name, why));
}

void Mnemonic::fail(std::string_view why) const {
  throw source_.error(span_, fmt::format("'{}' {}", text_, why));
}

}  // namespace fenceline::parse
