#include "parse/columns/column.hpp"

#include <fmt/format.h>

namespace fenceline::parse {
namespace {

/// `r0`, `rd1` or `p2`: a name that is a register even if nothing writes it.
bool looks_like_register(std::string_view name) {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const std::string_view stem = name.substr(0, digits);
  return digits < name.size() && (stem == "r" || stem == "rd" || stem == "p");
}

}  // namespace

Column::Register& Column::register_named(const Token& name) {
  const auto [entry, fresh] = registers_.try_emplace(name.text);
  if (fresh) entry->second = {temporary(), name.span};
  return entry->second;
}

void Column::initialise(const Token& name, Value value) {
  Register& named = register_named(name);
  if (named.type) tokens_.fail(name.span, fmt::format("'{}' already has an initial value", name.text));
  named.type = long_type;
  if (value != 0) program_.threads[thread_].initial.emplace_back(named.id, value);
}

RegisterId Column::read_target(std::optional<IntType> type) {
  const bool marked = tokens_.accept("%");
  const Token& name = tokens_.expect(Token::Kind::Name, "a register");
  if (!marked && !registers_.contains(name.text) && locations_.find(name.text))
    tokens_.fail(name.span, fmt::format("expected a register, but '{}' is a location", name.text));
  Register& named = register_named(name);
  named.type = !named.type || named.type == type ? type.value_or(long_type) : long_type;
  tokens_.expect(",");
  return named.id;
}

bool Column::at_value() const {
  const Token& token = tokens_.peek();
  if (token.kind != Token::Kind::Name)
    return token.kind == Token::Kind::Number || token.text == "-" || token.text == "%";
  return !locations_.find(token.text) && (registers_.contains(token.text) || looks_like_register(token.text));
}

Expr Column::read_value(IntType type) {
  if (tokens_.at(Token::Kind::Number) || tokens_.at("-")) return Expr::constant(read_constant(tokens_), type);
  tokens_.accept("%");
  const Token& name = tokens_.expect(Token::Kind::Name, "a register or a number");
  return convert(Expr::of(register_named(name).id, long_type), type);
}

Expr Column::next_value(IntType type) {
  tokens_.expect(",");
  return read_value(type);
}

const Token& Column::read_location() {
  const bool bracketed = tokens_.accept("[");
  if (at_value()) {
    tokens_.fail(tokens_.peek().span,
                 "expected the name of a location: an address cannot be a number or a register");
  }
  const Token& name = tokens_.expect(Token::Kind::Name, "a location");
  if (tokens_.at("[") || (tokens_.accept("+") && read_constant(tokens_) != 0))
    tokens_.fail(name.span, "offsets and arrays are not supported here: give each location its own name");
  if (bracketed) tokens_.expect("]");
  return name;
}

void Column::emit(Operation operation, OperationSite::Kind kind, const Mnemonic& mnemonic, const Mode& mode) {
  const auto* const update = std::get_if<Update>(&operation);
  const Order failure = kind == OperationSite::Kind::CompareExchange ? update->failure : Order::Relaxed;
  emit(std::move(operation));
  note_statement();
  program_.sites.operations.push_back({.kind = kind,
                                       .spelling = OperationSite::Spelling::Mnemonic,
                                       .whole = cell(),
                                       .name = mnemonic.span(),
                                       .mode = mode,
                                       .failure = failure});
}

void Column::finish() {
  resolve_jumps();
  for (const auto& [name, named] : registers_) {
    if (named.type) continue;
    if (locations_.find(name))
      tokens_.fail(named.first_use, fmt::format("'{}' is a location: load it into a register first", name));
    if (!looks_like_register(name))
      tokens_.fail(named.first_use, fmt::format("nothing in this thread gives '{}' a value", name));
  }
}

std::optional<Observable> Column::find_register(std::string_view name) const {
  const auto found = registers_.find(name);
  if (found == registers_.end()) return std::nullopt;
  return Observable{.type = found->second.type.value_or(long_type), .id = found->second.id};
}

std::vector<std::string> Column::register_names() const { return names_in(registers_); }

}  // namespace fenceline::parse
