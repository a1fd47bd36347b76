#include "solve/z3/formulas.hpp"

#include <algorithm>

namespace fenceline::solve {

using graph::Term;
using Kind = graph::TermNode::Kind;

Formulas::Formulas(const graph::EventGraph& graph, Sat& sat, std::span<const Domain> domains,
                   RelatedLiteral related)
    : graph_(graph), terms_(graph.terms), sat_(sat), domains_(domains), related_(std::move(related)) {}

Formulas::Number& Formulas::number(Term term) {
  numbers_.resize(terms_.size());
  // Terms can be as deep as a loop is long, so the operands are found without recursion.
  for (std::vector<Term> stack(numbers_[term] ? 0 : 1, term); !stack.empty();) {
    const Term next = stack.back();
    const std::size_t height = stack.size();
    std::ranges::copy_if(terms_.operands(next), std::back_inserter(stack),
                         [&](Term part) { return !numbers_[part]; });
    if (stack.size() > height) continue;
    stack.pop_back();
    if (!numbers_[next]) numbers_[next] = encode(next);
  }
  return numbers_[term].value();
}

Literal Formulas::of(Term term) { return is(term, 1); }

Literal Formulas::is(Term term, Value value) {
  const Number& known = number(term);
  if (known.cases.empty()) return sat_.compare(Op::Equal, long_type, bits(term), sat_.constant(value));
  const auto found = std::ranges::lower_bound(known.cases, value, {}, &Cases::value_type::first);
  return found != known.cases.end() && found->first == value ? found->second : falsity;
}

Bits Formulas::bits(Term term) {
  Number& known = number(term);
  if (known.bits) return *known.bits;
  Bits result = sat_.constant(known.cases[0].first);
  for (const auto& [value, when] : std::span(known.cases).subspan(1))
    result = sat_.select(when, sat_.constant(value), result);
  return known.bits.emplace(result);
}

Literal Formulas::equal(Term left, Term right) {
  if (number(left).cases.empty() || number(right).cases.empty())
    return sat_.compare(Op::Equal, long_type, bits(left), bits(right));
  Literals ways;
  for (const auto& [value, when] : number(left).cases) ways.push_back(sat_.both(when, is(right, value)));
  return sat_.any(std::move(ways));
}

void Formulas::require_copy(Literal when, Term variable, Term source) {
  const IntType type = terms_[variable].range;
  if (number(source).cases.empty()) {
    const Bits wrapped = sat_.apply(Op::Cast, type, bits(source), bits(source));
    return sat_.require({!when, sat_.compare(Op::Equal, long_type, bits(variable), wrapped)});
  }
  for (const auto& [value, holds] : number(source).cases)
    sat_.require({!when, !holds, is(variable, wrap(value, type))});
}

void Formulas::require_origin(Literal when, Term variable,
                              std::span<const std::pair<Term, Literal>> sources) {
  const IntType type = terms_[variable].range;
  const auto is_exact = [&](const auto& source) {
    const Cases& cases = number(source.first).cases;
    return !cases.empty() &&
           std::ranges::all_of(cases, [&](const auto& one) { return wrap(one.first, type) == one.first; });
  };
  constexpr std::size_t most_pairs = 1024;
  if (sources.size() * number(variable).cases.size() > most_pairs || !std::ranges::all_of(sources, is_exact))
    return;
  for (const auto& [value, holds] : number(variable).cases) {
    Literals origins = {!when, !holds};
    for (const auto& [source, chosen] : sources) origins.push_back(sat_.both(chosen, is(source, value)));
    sat_.require(std::move(origins));
  }
}

Value Formulas::value(Term term) {
  const Number& known = number(term);
  if (known.cases.empty()) return sat_.value(known.bits.value());
  return std::find_if(known.cases.begin(), known.cases.end() - 1,
                      [&](const auto& one) { return sat_.is_true(one.second); })
      ->first;
}

Formulas::Number Formulas::encode(Term term) {
  const graph::TermNode& node = terms_[term];
  if (node.kind == Kind::Constant) return {{{node.value, truth}}};
  if (terms_.is_boolean(term)) {
    const Literal holds = encode_boolean(term);
    return {{{0, !holds}, {1, holds}}};
  }
  if (node.kind == Kind::Variable) return encode_variable(node);
  const std::span<const Term> operands = terms_.operands(term);
  if (node.kind == Kind::Select) return encode_select(operands);
  return encode_operator(node, operands[0], operands.size() > 1 ? operands[1] : graph::never);
}

Literal Formulas::encode_boolean(Term term) {
  const graph::TermNode& node = terms_[term];
  const std::span<const Term> operands = terms_.operands(term);
  switch (node.kind) {
    case Kind::Variable:
      return sat_.fresh();
    case Kind::Related:
      return related_(node);
    case Kind::Not:
      return !of(operands[0]);
    case Kind::IsCell:
      return is_cell(operands[0]);
    case Kind::And: {
      Literals parts;
      for (const Term part : operands) parts.push_back(of(part));
      return sat_.all(std::move(parts));
    }
    default:
      break;
  }
  if (node.op == Op::Equal) return equal(operands[0], operands[1]);
  if (node.op == Op::Less) return less(node.type, operands[0], operands[1]);
  const Number result = encode_operator(node, operands[0], operands.size() > 1 ? operands[1] : graph::never);
  if (result.cases.empty()) return sat_.compare(Op::Equal, long_type, result.bits.value(), sat_.constant(1));
  return result.cases.back().first == 1 ? result.cases.back().second : falsity;
}

Formulas::Number Formulas::encode_variable(const graph::TermNode& node) {
  const Domain& domain = node.variable() < domains_.size() ? domains_[node.variable()] : Domain();
  if (!domain) return {{}, sat_.fresh_bits(node.range)};
  if (domain->size() <= 1) return {{{domain->empty() ? 0 : domain->front(), truth}}};
  Literals options;
  Number result;
  for (const Value value : *domain) {
    options.push_back(domain->size() == 2 && !options.empty() ? !options[0] : sat_.fresh());
    result.cases.emplace_back(value, options.back());
  }
  sat_.at_most_one(options);
  sat_.require(std::move(options));
  return result;
}

Formulas::Number Formulas::merge_cases(Cases cases) {
  std::ranges::sort(cases);
  Number result;
  for (auto next = cases.begin(); next != cases.end();) {
    const Value value = next->first;
    Literals ways;
    for (; next != cases.end() && next->first == value; ++next) ways.push_back(next->second);
    if (const Literal when = sat_.any(std::move(ways)); when != falsity)
      result.cases.emplace_back(value, when);
  }
  return result;
}

Formulas::Number Formulas::encode_select(std::span<const Term> operands) {
  const Literal condition = of(operands[0]);
  const Cases& chosen = number(operands[1]).cases;
  const Cases& otherwise = number(operands[2]).cases;
  if (chosen.empty() || otherwise.empty() || chosen.size() + otherwise.size() > most_combinations) {
    return {{}, sat_.select(condition, bits(operands[1]), bits(operands[2]))};
  }
  Cases cases;
  for (const auto& [value, when] : chosen) cases.emplace_back(value, sat_.both(condition, when));
  for (const auto& [value, when] : otherwise) cases.emplace_back(value, sat_.both(!condition, when));
  return merge_cases(std::move(cases));
}

Formulas::Number Formulas::encode_operator(const graph::TermNode& node, Term left, Term right) {
  const Cases& first = number(left).cases;
  const Cases& second = number(right).cases;
  if (first.empty() || second.empty() || first.size() * second.size() > most_combinations) {
    return {{}, sat_.apply(node.op, node.type, bits(left), bits(right))};
  }
  Cases cases;
  for (const auto& [a, has_a] : first) {
    for (const auto& [b, has_b] : second) {
      if (left != right || a == b)
        cases.emplace_back(apply(node.op, node.type, a, b), sat_.both(has_a, has_b));
    }
  }
  return merge_cases(std::move(cases));
}

Literal Formulas::less(IntType type, Term left, Term right) {
  const Cases& first = number(left).cases;
  const Cases& second = number(right).cases;
  if (first.empty() || second.empty()) return sat_.compare(Op::Less, type, bits(left), bits(right));
  Literals ways;
  for (const auto& [a, has_a] : first) {
    Literals larger;
    for (const auto& [b, has_b] : second) {
      if (apply(Op::Less, type, a, b) != 0) larger.push_back(has_b);
    }
    ways.push_back(larger.size() == second.size() ? has_a : sat_.both(has_a, sat_.any(std::move(larger))));
  }
  return sat_.any(std::move(ways));
}

Literal Formulas::is_cell(Term address) {
  const Program& program = graph_.program();
  Literals ways;
  for (const auto& [value, when] : number(address).cases) {
    if (program.cell_at(value) != nullptr) ways.push_back(when);
  }
  for (std::size_t object = 0; object < program.objects.size() && number(address).cases.empty(); ++object) {
    for (const Cell& cell : program.objects[object].cells)
      ways.push_back(is(address, address_of(object, cell.offset)));
  }
  return sat_.any(std::move(ways));
}

}  // namespace fenceline::solve
