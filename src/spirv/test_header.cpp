#include "spirv/test_header.hpp"

#include <fenceline/options.hpp>

#include "spirv/literals.hpp"
#include "support/limits.hpp"

namespace fenceline::spirv {
namespace {

/// A cursor over one comment.
class Scanner {
 public:
  Scanner(const Module& module, Span span) : module_(module), rest_(span) { skip(0); }

  [[nodiscard]] Span rest() const { return rest_; }
  [[nodiscard]] std::string_view text(Span span) const { return module_.assembly.source->text(span); }
  [[noreturn]] void fail(Span span, const std::string& message) const { throw module_.error(span, message); }

  bool accept(std::string_view token) {
    const bool is_word = is_word_letter(token[0]);
    if (is_word ? text(next_word()) != token : !text(rest_).starts_with(token)) return false;
    skip(token.size());
    return true;
  }
  void expect(std::string_view token) {
    if (!accept(token)) fail(rest_, fmt::format("expected '{}'", token));
  }
  void expect_end() const {
    if (rest_.begin != rest_.end) fail(rest_, "expected the end of the line");
  }

  /// An id or a number.
  Span word() {
    const Span found = next_word();
    if (found.begin == found.end) fail(rest_, "expected an id or a number");
    skip(found.end - found.begin);
    return found;
  }
  std::uint64_t integer(Span span, unsigned bits) const {
    const std::optional<std::uint64_t> value = read_integer(text(span), bits);
    if (!value) fail(span, fmt::format("expected an integer of {} bits", bits));
    return *value;
  }
  Id id(Span span) const {
    const Id found = module_.find(text(span));
    if (found == absent || module_.definition(found) == nullptr)
      fail(span, fmt::format("the module does not define {}", text(span)));
    return found;
  }
  void check_depth(int depth) const {
    if (depth > limits::nesting)
      fail(rest_, fmt::format("this nests deeper than the limit of {}", limits::nesting));
  }

 private:
  static bool is_word_letter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("%_-+.").find(letter) != std::string_view::npos;
  }
  [[nodiscard]] Span next_word() const {
    const std::string_view left = text(rest_);
    return {rest_.begin, rest_.begin + static_cast<std::uint32_t>(
                                           std::ranges::find_if_not(left, is_word_letter) - left.begin())};
  }
  void skip(std::size_t length) {
    const std::string_view left = text(rest_);
    rest_.begin += std::min(left.find_first_not_of(" \t", length), left.size());
  }

  const Module& module_;
  Span rest_;
};

Initial read_initial(Scanner& scanner, int depth) {
  scanner.check_depth(depth);
  Initial initial{scanner.rest()};
  initial.is_list = scanner.accept("{");
  if (!initial.is_list) return {scanner.word()};
  do {
    initial.parts.push_back(read_initial(scanner, depth + 1));
  } while (scanner.accept(","));
  scanner.expect("}");
  return initial;
}

void read_inputs(Scanner& scanner, TestHeader& header) {
  do {
    const Span name = scanner.word();
    scanner.expect("=");
    if (!header.inputs.emplace(scanner.id(name), read_initial(scanner, 0)).second)
      scanner.fail(name, fmt::format("{} has an input already", scanner.text(name)));
  } while (scanner.accept(","));
  scanner.expect_end();
}

machine::Triple read_config(Scanner& scanner) {
  machine::Triple sides{};
  for (std::size_t axis = 0; axis < sides.size(); ++axis) {
    if (axis > 0) scanner.expect(",");
    const Span span = scanner.word();
    const std::uint64_t most = axis == 0 ? largest_subgroup_size : limits::gpu_threads;
    sides[axis] = scanner.integer(span, 32);
    if (sides[axis] == 0 || sides[axis] > most)
      scanner.fail(span, fmt::format("expected a number from 1 to {}", most));
  }
  scanner.expect_end();
  return sides;
}

Expr join(Op op, std::vector<Expr> operands) {
  return operands.size() == 1 ? std::move(operands[0]) : Expr::make(op, bool_type, std::move(operands));
}

/// The grammar of propositions, loosest operator first.
class Propositions {
 public:
  Propositions(Translation& in, Condition& condition) : in_(in), condition_(condition) {}

  Expr read(Scanner& scanner, bool is_listed) {
    scanner_ = &scanner;
    is_listed_ = is_listed;
    Expr whole = disjunction(0);
    scanner.expect_end();
    return whole;
  }

 private:
  Expr disjunction(int depth) {
    std::vector<Expr> operands;
    do {
      operands.push_back(conjunction(depth));
    } while (scanner_->accept("or"));
    return join(Op::Any, std::move(operands));
  }

  Expr conjunction(int depth) {
    std::vector<Expr> operands;
    do {
      operands.push_back(negation(depth));
    } while (scanner_->accept("and"));
    return join(Op::All, std::move(operands));
  }

  Expr negation(int depth) {
    scanner_->check_depth(depth);
    if (scanner_->accept("not")) return Expr::negation(negation(depth + 1));
    if (!scanner_->accept("(")) return comparison();
    Expr inner = disjunction(depth + 1);
    scanner_->expect(")");
    return inner;
  }

  /// A cell, or else a number that takes the type of the other side.
  struct Side {
    Span span;
    std::optional<Expr> cell;
  };

  Expr comparison() {
    struct Relation {
      std::string_view symbol;
      Op op;
      bool is_swapped;
      bool is_negated;
    };
    constexpr auto relations = std::to_array<Relation>({{"==", Op::Equal, false, false},
                                                        {"!=", Op::Equal, false, true},
                                                        {"<=", Op::Less, true, true},
                                                        {">=", Op::Less, false, true},
                                                        {"<", Op::Less, false, false},
                                                        {">", Op::Less, true, false}});
    Side left = side();
    const auto* const relation =
        std::ranges::find_if(relations, [&](const Relation& row) { return scanner_->accept(row.symbol); });
    if (relation == relations.end()) scanner_->fail(scanner_->rest(), "expected a comparison, such as '=='");
    Side right = side();
    if (relation->is_swapped) std::swap(left, right);
    IntType type = left.cell ? left.cell->type : right.cell ? right.cell->type : long_type;
    if (left.cell && right.cell) type.bits = std::max(type.bits, right.cell->type.bits);
    // Compilers make most integers unsigned, so only a number can tell that a sign is meant.
    for (const Side* const each : {&left, &right})
      type.is_signed |= scanner_->text(each->span).starts_with('-');
    const auto typed = [&](const Side& each) {
      if (!each.cell)
        return Expr::constant(static_cast<Value>(scanner_->integer(each.span, type.bits)), type);
      return each.cell->type == type ? *each.cell : Expr::make(Op::Cast, type, *each.cell);
    };
    Expr result = Expr::make(relation->op, type, typed(left), typed(right));
    return relation->is_negated ? Expr::negation(std::move(result)) : result;
  }

  Side side() {
    const Span span = scanner_->word();
    if (!scanner_->text(span).starts_with('%')) return {span};
    const auto entry = in_.globals.definitions.find(scanner_->id(span));
    const Object* const variable = entry == in_.globals.definitions.end() ? nullptr : &entry->second.object;
    if (variable == nullptr || variable->reference.root == nullptr || !in_.out.value_of(variable->leaves[0]))
      scanner_->fail(span, "expected a variable that all invocations share");
    Observable cell{.name = std::string(scanner_->text(span)), .listed = is_listed_};
    std::uint64_t address = *in_.out.value_of(variable->leaves[0]);
    const Type* type = variable->reference.pointee;
    while (scanner_->accept("[")) {
      const Span number = scanner_->word();
      const std::uint64_t index = scanner_->integer(number, 32);
      if (index >= elements_of(*type, *variable->reference.root))
        scanner_->fail(number, "this index is out of bounds");
      scanner_->expect("]");
      cell.name += fmt::format("[{}]", index);
      address += type->part(index).offset;
      type = type->part(index).type;
    }
    if (!type->is(Type::Kind::Integer) && !type->is(Type::Kind::Bool))
      scanner_->fail(span, fmt::format("{} is not an integer", cell.name));
    cell.type = {static_cast<std::uint8_t>(std::max(type->bits, 8U)), type->is_signed};
    cell.address = static_cast<Value>(address);
    const auto [known, is_new] = indices_.try_emplace(cell.name, condition_.observed.size());
    if (is_new) condition_.observed.push_back(cell);
    return {span, Expr::of(RegisterId(known->second), cell.type)};
  }

  static std::uint64_t elements_of(const Type& type, const Root& root) {
    if (type.bound != 0) return type.bound;
    if (!type.is(Type::Kind::Array) || !type.is_open) return type.parts();
    return root.is_closed ? root.length
                          : machine::largest_object / 2 / std::max<std::uint64_t>(type.stride, 1);
  }

  Translation& in_;
  Condition& condition_;
  Scanner* scanner_ = nullptr;
  bool is_listed_ = true;
  std::map<std::string, std::size_t> indices_;
};

Quantifier read_quantifier(Scanner& scanner) {
  if (scanner.accept("forall")) return Quantifier::Forall;
  const bool is_negated = scanner.accept("not");
  if (!scanner.accept("exists")) scanner.fail(scanner.rest(), "expected 'forall', 'exists' or 'not exists'");
  return is_negated ? Quantifier::NotExists : Quantifier::Exists;
}

}  // namespace

TestHeader read_header(const Module& module) {
  TestHeader header;
  if (!module.assembly.is_typed) return header;
  for (const Span comment : module.comments) {
    Scanner scanner(module, comment);
    if (!scanner.accept("@")) continue;
    const auto starts = [&](std::string_view key) {
      if (!scanner.accept(key)) return false;
      scanner.expect(":");
      return header.is_present = true;
    };
    if (starts("Config")) {
      if (header.config) scanner.fail(comment, "a test has only one @Config");
      header.config = read_config(scanner);
    } else if (starts("Input")) {
      read_inputs(scanner, header);
    } else if (starts("Output")) {
      header.outputs.push_back(scanner.rest());
    } else if (starts("Filter")) {
      header.filters.push_back(scanner.rest());
    }
  }
  return header;
}

Condition read_condition(Translation& in, const TestHeader& header) {
  Condition condition;
  Propositions propositions(in, condition);
  std::vector<Expr> outputs;
  for (const Span span : header.outputs) {
    Scanner scanner(in.module, span);
    const Quantifier quantifier = read_quantifier(scanner);
    if (outputs.empty()) condition.proposition_span = scanner.rest();
    Expr proposition = propositions.read(scanner, true);
    // Several lines must all hold, in every execution.
    if (header.outputs.size() == 1) {
      condition.quantifier = quantifier;
    } else if (quantifier == Quantifier::Exists) {
      scanner.fail(span, "'exists' must be the only @Output");
    } else if (quantifier == Quantifier::NotExists) {
      proposition = Expr::negation(std::move(proposition));
    }
    outputs.push_back(std::move(proposition));
    condition.span = header.outputs[0].to(span);
    condition.proposition_span.end = span.end;
  }
  std::vector<Expr> filters;
  for (const Span span : header.filters) {
    Scanner scanner(in.module, span);
    filters.push_back(propositions.read(scanner, false));
  }
  if (!outputs.empty()) condition.proposition = join(Op::All, std::move(outputs));
  if (!filters.empty()) condition.filter = join(Op::All, std::move(filters));
  return condition;
}

}  // namespace fenceline::spirv
