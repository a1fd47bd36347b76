// Runs one iteration on unknown registers, and looks among the conditions for going on for one that compares
// a counter with something that the loop leaves alone. A counter that steps by one meets every value of its
// type, so it reaches any strict limit; a signed one reaches any limit, since it may not overflow.

#include <algorithm>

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
        after_[assign->target] = certain ? terms_.of(assign->value, after_) : unknown();
      } else if (const auto* jump = std::get_if<Jump>(&body_.code[at].operation)) {
        if (jump->target == loop.header && at + 1 != loop.end) return false;
        const Term taken = terms_.truth(terms_.of(jump->condition, after_));
        if (jump->target != loop.header && loop.contains(jump->target)) {
          uncertain_until = std::max(uncertain_until, jump->target);
        } else if (certain) {
          goes_on_ = terms_.both(goes_on_, jump->target == loop.header ? taken : terms_.negation(taken));
        }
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
      const bool strict = op == Op::Equal || !negated;
      const Value direction_wanted = op == Op::Equal ? 0 : negated ? -1 : 1;
      return (reaches_limit(left, strict, direction_wanted) && is_invariant(right)) ||
             (reaches_limit(right, strict, -direction_wanted) && is_invariant(left));
    });
  }

 private:
  Term unknown() { return terms_.variable(VariableId(unknowns_++), long_type); }

  [[nodiscard]] Term uncast(Term term) const {
    while (terms_[term].op == Op::Cast && terms_[term].type.bits >= int_type.bits)
      term = terms_.operands(term)[0];
    return term;
  }

  [[nodiscard]] bool is_invariant(Term term) const {
    return std::ranges::all_of(terms_.variables_of({&term, 1}), [&](VariableId id) {
      return id < before_.size() && after_[id] == before_[id];
    });
  }

  /// Whether `term` is a counter that is sure to reach its limit. `strict` says that the loop ends when the
  /// two are equal. `direction_wanted` is the sign of the steps that lead to the limit, or 0 if the counter
  /// must hit the limit exactly.
  [[nodiscard]] bool reaches_limit(Term term, bool strict, Value direction_wanted) const {
    for (std::size_t id = 0; id < before_.size(); ++id) {
      const Term next = uncast(after_[id]);
      const TermNode& node = terms_[next];
      if ((uncast(term) != before_[id] && uncast(term) != next) ||
          (node.op != Op::Add && node.op != Op::Subtract))
        continue;
      const Term amount = terms_.operands(next)[1];
      if (uncast(terms_.operands(next)[0]) != before_[id] || !terms_.is_constant(amount)) continue;
      const Value step = terms_[amount].value;
      const Value direction = (step > 0) == (node.op == Op::Add) ? 1 : -1;
      if ((strict && (step == 1 || step == -1)) || (node.type.is_signed && direction == direction_wanted))
        return true;
    }
    return false;
  }

  const Body& body_;
  Terms terms_;
  std::size_t unknowns_ = 0;
  std::vector<Term> before_;
  std::vector<Term> after_;
  Term goes_on_ = always;
};

}  // namespace

bool counts_to_an_end(const Body& body, const Flow& flow, const Loop& loop) {
  Iteration iteration(body);
  return iteration.run(flow, loop) && iteration.ends();
}

}  // namespace fenceline
