#include "parse/columns/column.hpp"

#include <fmt/format.h>
#include <fenceline/suggest.hpp>

#include "support/limits.hpp"

namespace fenceline::parse {
namespace {

/// `r0`, `rd1` or `p2`: a name that is a register even if nothing writes it.
bool looks_like_register(std::string_view name) {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const std::string_view stem = name.substr(0, digits);
  return digits < name.size() && (stem == "r" || stem == "rd" || stem == "p");
}

template <typename Map>
std::vector<std::string> keys(const Map& map) {
  std::vector<std::string> names;
  names.reserve(map.size());
  for (const auto& entry : map) names.emplace_back(entry.first);
  return names;
}

}  // namespace

Value read_constant(Tokens& tokens) {
  const bool negative = tokens.accept("-");
  const std::uint64_t magnitude = tokens.number(tokens.expect(Token::Kind::Number, "a number"));
  if (tokens.at(".")) tokens.fail(tokens.previous().span, "floating point is not supported: use an integer");
  return static_cast<Value>(negative ? -magnitude : magnitude);
}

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

int Column::read_bounded(int least, int most, std::string_view what) {
  if (!tokens_.at(Token::Kind::Number)) tokens_.expected(fmt::format("{}, as a constant", what));
  const Value value = read_constant(tokens_);
  if (value < least || value > most)
    tokens_.fail(tokens_.previous().span, fmt::format("{} must be from {} to {}", what, least, most));
  return static_cast<int>(value);
}

void Column::define_label(const Token& name) {
  if (!labels_.emplace(name.text, body().code.size()).second)
    tokens_.fail(name.span, fmt::format("this thread already has a label '{}'", name.text));
}

void Column::jump_if(Expr condition) {
  jumps_.push_back({body().code.size(), &tokens_.expect(Token::Kind::Name, "a label")});
  Jump jump{std::move(condition)};
  // `@p bra L` is one branch, not a branch around a jump.
  if (guarded_ && jump.condition.is_constant() && jump.condition.value != 0) {
    guarded_ = false;
    --jumps_.back().instruction;
    jump.condition = Expr::negation(std::move(std::get<Jump>(body().code.back().operation).condition));
    body().code.pop_back();
  }
  emit(std::move(jump));
}

void Column::jump_to_end() {
  jumps_.push_back({body().code.size(), nullptr});
  emit(Jump{});
}

void Column::guard(Expr condition) {
  guarded_ = true;
  emit(Jump{Expr::negation(std::move(condition))});
}

void Column::emit(Operation operation) {
  if (body().code.size() >= limits::instructions) {
    tokens_.fail(cell(),
                 fmt::format("more instructions in one thread than the limit of {}", limits::instructions));
  }
  body().code.push_back({std::move(operation)});
}

void Column::emit(Operation operation, OperationSite::Kind kind, const Mnemonic& mnemonic, const Mode& mode) {
  const auto* const update = std::get_if<Update>(&operation);
  const Order failure = kind == OperationSite::Kind::CompareExchange ? update->failure : Order::Relaxed;
  emit(std::move(operation));
  program_.sites.statements.push_back({cell()});
  program_.sites.operations.push_back({.kind = kind,
                                       .spelling = OperationSite::Spelling::Mnemonic,
                                       .whole = cell(),
                                       .name = mnemonic.span(),
                                       .mode = mode,
                                       .failure = failure});
}

void Column::begin_cell() {
  cell_start_ = tokens_.peek().span;
  cell_code_ = body().code.size();
  guarded_ = false;
}

void Column::end_cell() {
  std::vector<Instruction>& code = body().code;
  for (std::size_t i = cell_code_; i < code.size(); ++i) code[i].origin.span = cell();
  if (guarded_) std::get<Jump>(code[cell_code_].operation).target = code.size();
}

std::size_t Column::hold_place(Side side) {
  body().code.push_back(placeholder(side, {}));
  return body().code.size() - 1;
}

void Column::surround_cell(std::size_t above) {
  for (const std::size_t at : {above, hold_place(Side::After)}) body().code[at].origin.span = cell();
}

void Column::finish() {
  std::vector<Instruction>& code = body().code;
  for (const PendingJump& pending : jumps_) {
    std::size_t& target = std::get<Jump>(code[pending.instruction].operation).target;
    target = code.size();
    if (pending.label == nullptr) continue;
    const std::string_view name = pending.label->text;
    const auto label = labels_.find(name);
    if (label == labels_.end()) {
      tokens_.fail(pending.label->span,
                   fmt::format("this thread has no label '{}'{}", name, suggest(name, keys(labels_))));
    }
    target = label->second;
  }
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

std::vector<std::string> Column::register_names() const { return keys(registers_); }

}  // namespace fenceline::parse
