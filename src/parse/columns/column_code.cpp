#include "parse/columns/column_code.hpp"

#include <fmt/format.h>
#include <fenceline/suggest.hpp>

#include "support/limits.hpp"

namespace fenceline::parse {

Value read_constant(Tokens& tokens) {
  const bool negative = tokens.accept("-");
  const std::uint64_t magnitude = tokens.number(tokens.expect(Token::Kind::Number, "a number"));
  if (tokens.at(".")) tokens.fail(tokens.previous().span, "floating point is not supported: use an integer");
  return static_cast<Value>(negative ? -magnitude : magnitude);
}

int ColumnCode::read_bounded(int least, int most, std::string_view what) {
  if (!tokens_.at(Token::Kind::Number)) tokens_.expected(fmt::format("{}, as a constant", what));
  const Value value = read_constant(tokens_);
  if (value < least || value > most)
    tokens_.fail(tokens_.previous().span, fmt::format("{} must be from {} to {}", what, least, most));
  return static_cast<int>(value);
}

void ColumnCode::define_label(const Token& name) {
  if (!labels_.emplace(name.text, body().code.size()).second)
    tokens_.fail(name.span, fmt::format("this thread already has a label '{}'", name.text));
}

void ColumnCode::jump_if(Expr condition) {
  jumps_.push_back({body().code.size(), &tokens_.expect(Token::Kind::Name, "a label")});
  Jump jump{std::move(condition)};
  // `@p bra L` is one branch, not a branch around a jump.
  if (guard_ && jump.condition.is_constant() && jump.condition.value != 0) {
    guard_.reset();
    --jumps_.back().instruction;
    jump.condition = Expr::negation(std::move(std::get<Jump>(body().code.back().operation).condition));
    body().code.pop_back();
  }
  emit(std::move(jump));
}

void ColumnCode::jump_to_end() {
  jumps_.push_back({body().code.size(), nullptr});
  emit(Jump{});
}

void ColumnCode::guard(Expr condition) {
  guard_ = body().code.size();
  emit(Jump{Expr::negation(std::move(condition))});
}

void ColumnCode::emit(Operation operation) {
  if (body().code.size() >= limits::instructions) {
    tokens_.fail(cell(),
                 fmt::format("more instructions in one thread than the limit of {}", limits::instructions));
  }
  body().code.push_back({std::move(operation)});
}

void ColumnCode::begin_cell() {
  cell_start_ = tokens_.peek().span;
  cell_code_ = body().code.size();
  guard_.reset();
}

void ColumnCode::end_cell() {
  std::vector<Instruction>& code = body().code;
  for (std::size_t i = cell_code_; i < code.size(); ++i) code[i].origin.span = cell();
  if (guard_) std::get<Jump>(code[*guard_].operation).target = code.size();
}

std::size_t ColumnCode::hold_place(Side side) {
  body().code.push_back(placeholder(side, {}));
  return body().code.size() - 1;
}

void ColumnCode::surround_cell(std::size_t above) {
  for (const std::size_t at : {above, hold_place(Side::After)}) body().code[at].origin.span = cell();
}

void ColumnCode::resolve_jumps() {
  std::vector<Instruction>& code = body().code;
  for (const PendingJump& pending : jumps_) {
    std::size_t& target = std::get<Jump>(code[pending.instruction].operation).target;
    target = code.size();
    if (pending.label == nullptr) continue;
    const std::string_view name = pending.label->text;
    const auto label = labels_.find(name);
    if (label == labels_.end()) {
      tokens_.fail(pending.label->span,
                   fmt::format("this thread has no label '{}'{}", name, suggest(name, names_in(labels_))));
    }
    target = label->second;
  }
}

}  // namespace fenceline::parse
