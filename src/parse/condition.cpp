#include "parse/condition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "parse/observables.hpp"

namespace fenceline::parse {
namespace {

constexpr IntType unsigned_long_type{64, false};

struct Comparison {
  std::string_view symbol;
  Op op;
  bool swapped;
  bool negated;
};
constexpr std::array<Comparison, 7> comparisons = {{{"=", Op::Equal, false, false},
                                                    {"==", Op::Equal, false, false},
                                                    {"!=", Op::Equal, false, true},
                                                    {"<", Op::Less, false, false},
                                                    {">", Op::Less, true, false},
                                                    {"<=", Op::Less, true, true},
                                                    {">=", Op::Less, false, true}}};

struct Arithmetic {
  std::string_view symbol;
  Op op;
  int precedence;
};
/// All bind more tightly than comparisons, so that `x & 1 = 0` means what it seems to.
constexpr auto arithmetic = std::to_array<Arithmetic>({{"|", Op::BitOr, 0},
                                                       {"^", Op::BitXor, 1},
                                                       {"&", Op::BitAnd, 2},
                                                       {"+", Op::Add, 3},
                                                       {"-", Op::Subtract, 3},
                                                       {"*", Op::Multiply, 4},
                                                       {"/", Op::Divide, 4},
                                                       {"%", Op::Remainder, 4}});

/// Arithmetic and comparisons are on whole numbers, whatever the widths of the variables. A constant takes
/// the other operand's type where it can, which keeps the usual `r0 = 1` free of casts.
Expr combine(Op op, Expr left, Expr right) {
  IntType type =
      left.type == unsigned_long_type || right.type == unsigned_long_type ? unsigned_long_type : long_type;
  const bool compares = op == Op::Equal || op == Op::Less;
  if (compares && left.is_constant() != right.is_constant()) {
    const Value constant = left.is_constant() ? left.value : right.value;
    const IntType other = left.is_constant() ? right.type : left.type;
    // As in C, an `unsigned` with every bit set equals -1.
    const bool wraps = op == Op::Equal && other == unsigned_type && wrap(constant, int_type) == constant;
    if (wraps || wrap(constant, other) == constant) type = other;
  }
  const auto cast = [&](Expr& operand) {
    return operand.type == type ? std::move(operand) : Expr::make(Op::Cast, type, std::move(operand));
  };
  return Expr::make(op, type, cast(left), cast(right));
}

Expr join(Op op, std::vector<Expr> operands) {
  return operands.size() == 1 ? std::move(operands[0]) : Expr::make(op, bool_type, std::move(operands));
}

/// The grammar of propositions, loosest operator first.
class Propositions {
 public:
  Propositions(Tokens& tokens, Observables& observables) : tokens_(tokens), observables_(observables) {}

  Expr implication() {
    Expr premise = disjunction();
    if (!at_implies()) return premise;
    const Tokens::Nested nested(tokens_);
    tokens_.rewind(tokens_.position() + 2);
    return Expr::make(Op::Any, bool_type, Expr::negation(std::move(premise)), implication());
  }

  /// Propositions side by side, so that a state can be pasted as any report prints it.
  Expr state() {
    std::vector<Expr> parts;
    do {
      parts.push_back(implication());
      if (!tokens_.accept(";")) tokens_.accept(",");
    } while (!tokens_.at(Token::Kind::End));
    return join(Op::All, std::move(parts));
  }

 private:
  [[nodiscard]] bool at_implies() const { return tokens_.at("=") && tokens_.peek(1).text == ">"; }

  Expr disjunction() {
    std::vector<Expr> operands;
    do {
      operands.push_back(conjunction());
    } while (tokens_.accept("\\/") || tokens_.accept("||") || tokens_.accept_pair("|"));
    return join(Op::Any, std::move(operands));
  }

  Expr conjunction() {
    std::vector<Expr> operands;
    do {
      operands.push_back(negation());
    } while (tokens_.accept("/\\") || tokens_.accept("&&"));
    return join(Op::All, std::move(operands));
  }

  Expr negation() {
    if (!tokens_.accept("~") && !tokens_.accept("!") && !tokens_.accept("not")) return comparison();
    const Tokens::Nested nested(tokens_);
    return Expr::negation(negation());
  }

  Expr comparison() {
    Expr left = sum(0);
    const auto* const found = std::ranges::find(comparisons, tokens_.peek().text, &Comparison::symbol);
    if (found == comparisons.end() || at_implies()) return left;
    tokens_.next();
    std::optional<Expr> address = observables_.address_compared_with(left);
    Expr right = address ? std::move(*address) : sum(0);
    if (found->op == Op::Equal) right = observables_.in_type_of(left, std::move(right));
    if (found->swapped) std::swap(left, right);
    Expr result = combine(found->op, std::move(left), std::move(right));
    return found->negated ? Expr::negation(std::move(result)) : result;
  }

  Expr sum(int precedence) { return continue_sum(operand(), precedence); }

  /// Recursive, so that the limit on nesting also bounds the depth of the result.
  Expr continue_sum(Expr left, int precedence) {
    const auto* const found = std::ranges::find(arithmetic, tokens_.peek().text, &Arithmetic::symbol);
    if (found == arithmetic.end() || found->precedence < precedence || tokens_.peek(1).text == "|")
      return left;
    const Tokens::Nested nested(tokens_);
    tokens_.next();
    return continue_sum(combine(found->op, std::move(left), sum(found->precedence + 1)), precedence);
  }

  Expr operand() {
    if (tokens_.at("(")) {
      const Tokens::Nested nested(tokens_);
      tokens_.next();
      Expr inner = implication();
      tokens_.expect(")");
      return inner;
    }
    if (!tokens_.accept("-")) return observables_.read_value();
    const Tokens::Nested nested(tokens_);
    return combine(Op::Subtract, Expr::constant(0), operand());
  }

  Tokens& tokens_;
  Observables& observables_;
};

void read_locations(Tokens& tokens, Observables& observables) {
  tokens.expect("[");
  while (!tokens.accept("]")) {
    observables.read_location();
    if (!tokens.accept(";") && !tokens.accept(",") && !tokens.at("]")) tokens.expected("';' or ']'");
  }
}

std::optional<Quantifier> read_quantifier(Tokens& tokens) {
  if (tokens.accept("forall")) return Quantifier::Forall;
  if (tokens.accept("exists")) return Quantifier::Exists;
  if (!at_condition(tokens)) return std::nullopt;
  tokens.next();
  tokens.expect("exists");
  return Quantifier::NotExists;
}

}  // namespace

bool at_condition(const Tokens& tokens) {
  if (tokens.at("~") || tokens.at("!") || tokens.at("not")) return tokens.peek(1).text == "exists";
  return tokens.at("exists") || tokens.at("forall") || tokens.at("filter") || tokens.at("locations");
}

void parse_condition(Tokens& tokens, const ConditionNames& names, Program& program) {
  Condition& condition = program.condition;
  const Span outcome = std::exchange(condition.span, {});
  const bool has_outcome = outcome.end != 0;
  Observables observables(tokens, names, program);
  Propositions propositions(tokens, observables);
  std::vector<Expr> filters;

  for (; !tokens.at(Token::Kind::End); tokens.accept(";")) {
    const Span first = tokens.peek().span;
    observables.set_listing(!tokens.at("filter"));
    if (tokens.accept("locations")) {
      read_locations(tokens, observables);
    } else if (tokens.accept("filter")) {
      filters.push_back(propositions.implication());
    } else if (condition.span.end != 0) {
      if (at_condition(tokens)) tokens.fail(first, "a test has only one condition: join the two with /\\");
      tokens.expected("the end of the test");
    } else if (const std::optional<Quantifier> quantifier = read_quantifier(tokens); !quantifier) {
      tokens.expected("'exists', '~exists', 'forall', 'filter' or 'locations'");
    } else if (has_outcome && first.begin < outcome.begin) {
      Observables unused(tokens, names, program);
      Propositions(tokens, unused).implication();
    } else {
      const Span start = tokens.peek().span;
      condition.quantifier = *quantifier;
      condition.proposition = has_outcome ? propositions.state() : propositions.implication();
      condition.span = first.to(tokens.previous().span);
      condition.proposition_span = start.to(tokens.previous().span);
    }
  }
  if (!filters.empty()) condition.filter = join(Op::All, std::move(filters));
  observables.finish(condition);
}

}  // namespace fenceline::parse
