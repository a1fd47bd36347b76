// Runs one iteration on unknown registers, and looks among the conditions for going on for one that compares
// a counter with a limit that the loop leaves alone.
//
// A counter that steps by one and wraps around meets every value of its type. So it ends the loop if one of
// those values does: `unsigned i < n` ends, but not if `n` is wider than `i`, and `i <= n` may not end. A
// counter that may not overflow ends the loop if it steps towards the limit.

#include <algorithm>
#include <optional>

#include "lower/flow.hpp"
#include "terms/term.hpp"

namespace fenceline {
namespace {

using graph::always;
using graph::Term;
using graph::TermNode;
using graph::Terms;
using graph::VariableId;
using Kind = TermNode::Kind;

/// The most bits that a comparison in the expression has.
int widest_comparison(const Expr& expression) {
  int bits = expression.op == Op::Less || expression.op == Op::Equal ? expression.type.bits : 0;
  for (const Expr& operand : expression.operands) bits = std::max(bits, widest_comparison(operand));
  return bits;
}

/// A register that each iteration steps by one.
struct Counter {
  /// 1 or -1.
  Value step = 0;
  /// As it is compared, it wraps around after this many bits.
  int bits = 0;
  /// To wrap around would be undefined.
  bool may_not_overflow = false;
};

/// One iteration of a loop, run on symbolic registers.
class Iteration {
 public:
  explicit Iteration(const Body& body) : body_(body) {
    while (before_.size() < body.registers) before_.push_back(unknown());
    after_ = before_;
  }

  /// Returns false if the loop jumps back before its last instruction. Assignments that may be skipped or
  /// repeated, in a branch or an inner loop, give unknown values.
  bool run(const Flow& flow, const Loop& loop) {
    std::size_t uncertain_until = 0;
    for (std::size_t at = loop.header; at < loop.end; ++at) {
      if (const Loop* inner = flow.loop_at(at); inner != nullptr && inner != &loop) {
        uncertain_until = std::max(uncertain_until, inner->end);
      }
      const bool certain = at >= uncertain_until;
      if (const auto* assign = std::get_if<Assign>(&body_.code[at].operation)) {
        compared_bits_ = std::max(compared_bits_, widest_comparison(assign->value));
        after_[assign->target] = certain ? terms_.of(assign->value, after_) : unknown();
      } else if (const auto* jump = std::get_if<Jump>(&body_.code[at].operation)) {
        if (jump->target == loop.header && at + 1 != loop.end) return false;
        compared_bits_ = std::max(compared_bits_, widest_comparison(jump->condition));
        const Term taken = terms_.truth(terms_.of(jump->condition, after_));
        if (jump->target != loop.header && loop.contains(jump->target)) {
          uncertain_until = std::max(uncertain_until, jump->target);
        } else if (certain) {
          goes_on_ = terms_.both(goes_on_, jump->target == loop.header ? taken : terms_.negation(taken));
        }
      } else if (const auto* assertion = std::get_if<Assert>(&body_.code[at].operation)) {
        checks_overflow_ = checks_overflow_ || assertion->is_incidental;
      }
    }
    return true;
  }

  /// Whether some condition for going round again, such as `i < n` or `i != n`, must become false.
  [[nodiscard]] bool ends() const {
    return std::ranges::any_of(terms_.conjuncts(goes_on_), [&](Term test) {
      const bool negated = terms_[test].kind == Kind::Not;
      const Term compared = negated ? terms_.operands(test)[0] : test;
      const Op op = terms_[compared].op;
      if (op != Op::Less && (op != Op::Equal || !negated)) return false;
      const Term left = terms_.operands(compared)[0];
      const Term right = terms_.operands(compared)[1];
      const Comparison comparison{op == Op::Equal || !negated,
                                  op == Op::Equal ? 0
                                  : negated       ? -1
                                                  : 1,
                                  terms_[compared].type};
      return passes_limit(left, right, comparison) ||
             passes_limit(right, left, {comparison.is_strict, -comparison.direction, comparison.type});
    });
  }

 private:
  /// How the counter is compared with its limit.
  struct Comparison {
    /// The loop ends when the two are equal.
    bool is_strict = true;
    /// The sign of the steps that lead past the limit, or 0 if the counter must hit it exactly.
    Value direction = 0;
    IntType type;
  };

  Term unknown() { return terms_.variable(VariableId(unknowns_++), long_type); }

  /// The term without its casts. Lowers `bits` to the narrowest of those.
  Term uncast(Term term, int& bits) const {
    for (; terms_[term].op == Op::Cast; term = terms_.operands(term)[0])
      bits = std::min<int>(bits, terms_[term].type.bits);
    return term;
  }

  [[nodiscard]] bool is_invariant(Term term) const {
    return std::ranges::all_of(terms_.variables_of({&term, 1}), [&](VariableId id) {
      return id < before_.size() && after_[id] == before_[id];
    });
  }

  /// The counter whose value `term` is, before its step or after it.
  [[nodiscard]] std::optional<Counter> counter_in(Term term) const {
    for (std::size_t id = 0; id < before_.size(); ++id) {
      int bits = long_type.bits;
      const Term compared = uncast(term, bits);
      int stored_bits = long_type.bits;
      const Term next = uncast(after_[id], stored_bits);
      const TermNode& sum = terms_[next];
      if ((compared != before_[id] && compared != next) || (sum.op != Op::Add && sum.op != Op::Subtract))
        continue;
      // In `unsigned char i; i + 1 != 0`, the sum does not wrap around as the counter does.
      if (compared == next && std::min<int>(bits, sum.type.bits) > stored_bits) continue;
      bits = std::min(bits, stored_bits);
      const Term amount = terms_.operands(next)[1];
      if (uncast(terms_.operands(next)[0], bits) != before_[id] || !terms_.is_constant(amount)) continue;
      const Value step = terms_[amount].value;
      if (step != 1 && step != -1) continue;
      return Counter{sum.op == Op::Add ? step : -step, std::min<int>(bits, sum.type.bits),
                     checks_overflow_ && sum.type.is_signed && bits >= sum.type.bits};
    }
    return std::nullopt;
  }

  [[nodiscard]] bool passes_limit(Term term, Term limit, const Comparison& comparison) const {
    const std::optional<Counter> counter = counter_in(term);
    if (!counter || !is_invariant(limit)) return false;
    if (counter->may_not_overflow) return comparison.direction != -counter->step;
    const bool meets_every_value = counter->bits >= compared_bits_;
    if (!terms_.is_constant(limit)) return meets_every_value && comparison.is_strict;

    const Value last = terms_[limit].value;
    const bool is_small = last > 0 && last < (Value{1} << (std::min(counter->bits, 32) - 1)) - 1;
    if (is_small || (comparison.is_strict && (meets_every_value || last == 0))) return true;
    // Only the limit at the very end of its type has no value beyond it.
    const Value beyond = apply(Op::Add, comparison.type, last, comparison.direction);
    const auto [lower, upper] = comparison.direction > 0 ? std::pair(last, beyond) : std::pair(beyond, last);
    return meets_every_value && apply(Op::Less, comparison.type, lower, upper) != 0;
  }

  const Body& body_;
  Terms terms_;
  std::size_t unknowns_ = 0;
  std::vector<Term> before_;
  std::vector<Term> after_;
  Term goes_on_ = always;
  /// The most bits that any comparison in the loop has. Terms do not keep the type of an equality.
  int compared_bits_ = 0;
  /// The loop has a signed count whose overflow its language leaves undefined.
  bool checks_overflow_ = false;
};

}  // namespace

bool counts_to_an_end(const Body& body, const Flow& flow, const Loop& loop) {
  Iteration iteration(body);
  return iteration.run(flow, loop) && iteration.ends();
}

}  // namespace fenceline
