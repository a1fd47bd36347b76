// One walk over the blocks, which remembers how each register was computed from another.
//
// Such a fact holds to the end of its block, or until either register is assigned again. If neither has
// another assignment, it holds everywhere: each assignment then dominates its uses, so no path can renew the
// source and reach a use of the result without renewing that too.

#include <bit>

#include "assemble/passes.hpp"

namespace fenceline::assemble {
namespace {

struct Fact {
  /// The register is `base + number`, `base == number` or `base != number`.
  enum class Kind : std::uint8_t { Unknown, Sum, Equals, Differs };
  Kind kind = Kind::Unknown;
  Register base = 0;
  std::uint64_t number = 0;

  [[nodiscard]] bool is_test() const { return kind == Kind::Equals || kind == Kind::Differs; }
  [[nodiscard]] Fact negated() const {
    return {kind == Kind::Equals ? Kind::Differs : Kind::Equals, base, number};
  }
};

/// The last assignment to a register that the walk has passed.
struct Assignment {
  Step* step = nullptr;
  BlockId block = no_id;
  std::uint32_t time = 0;
  Fact fact;
  /// The bits above these are 0.
  unsigned bits = 64;
  /// A block that has since made sure that it is set.
  BlockId checked_in = no_id;
  bool is_marked = false;
};

class Propagation {
 public:
  Propagation(Draft& draft, Body& body)
      : constants_(draft.constants), body_(body), counts_(count_assignments(body)), last_(body.registers) {}

  bool run() {
    for (block_ = 0; block_ < body_.blocks.size(); ++block_) {
      for (Step& step : body_.blocks[block_].steps) visit(step);
      visit(body_.blocks[block_].exit);
    }
    return has_changed_flow_;
  }

 private:
  [[nodiscard]] bool is_fixed(Register id) const { return is_constant(id) || counts_[id] == 1; }
  [[nodiscard]] bool is_current(Register id) const {
    return !is_constant(id) && (counts_[id] == 1 || last_[id].block == block_);
  }

  [[nodiscard]] Fact fact_of(Register id) const {
    if (!is_current(id)) return {};
    const Assignment& last = last_[id];
    const Register base = last.fact.base;
    const bool holds = is_constant(base) || (is_fixed(id) && is_fixed(base)) ||
                       (last.block == block_ && last_[base].time < last.time);
    return holds ? last.fact : Fact{};
  }

  [[nodiscard]] Register source_of(Register id) const {
    const Fact fact = fact_of(id);
    return fact.kind == Fact::Kind::Sum && fact.number == 0 ? fact.base : id;
  }

  [[nodiscard]] unsigned bits_of(Register id) const {
    if (is_constant(id)) return std::bit_width(constants_.value_of(id).value_or(UINT64_MAX));
    return is_current(id) ? last_[id].bits : 64;
  }

  [[nodiscard]] unsigned bits_of_result(const Step& step) const {
    using enum Opcode;
    const Opcode op = step.op;
    if (op == Move) return bits_of(step.a);
    if (op == Select) return std::max(bits_of(step.b), bits_of(step.c));
    if (op == And) return std::min(bits_of(step.a), bits_of(step.b));
    if (op == Or || op == Xor) return std::max(bits_of(step.a), bits_of(step.b));
    if (op == Not || op == Equal || op == Less || op == FloatEqual || op == FloatLess) return 1;
    const bool has_its_type = op <= ShiftRight || (is_read(op) && !step.is_wide);
    return has_its_type && !step.type.is_signed ? step.type.bits : 64;
  }

  /// That `id` is `number`, in terms of what `id` tests.
  [[nodiscard]] Fact equality(Register id, std::uint64_t number) const {
    const Fact inner = fact_of(id);
    if (inner.is_test() && number <= 1) return number == 1 ? inner : inner.negated();
    return {Fact::Kind::Equals, id, number};
  }

  [[nodiscard]] Fact fact_of_result(const Step& step) const {
    if (step.op == Opcode::Move) return {Fact::Kind::Sum, step.a, 0};
    if (step.op == Opcode::Not) return equality(step.a, 0);
    const std::optional<std::uint64_t> number = constants_.value_of(step.b);
    if (!number) return {};
    if (step.op == Opcode::Add && step.type.bits == 64) return {Fact::Kind::Sum, step.a, *number};
    if (step.op == Opcode::Equal) return equality(step.a, *number);
    if (step.op == Opcode::Xor && *number == 1 && bits_of(step.a) == 1) return equality(step.a, 0);
    return {};
  }

  void simplify_operator(Step& step) {
    if ((step.op == Opcode::Add || step.op == Opcode::Equal) && is_constant(step.a))
      std::swap(step.a, step.b);
    if (step.op == Opcode::Add && step.type.bits == 64) {
      const Fact inner = fact_of(step.a);
      const std::optional<std::uint64_t> number = constants_.value_of(step.b);
      if (number && inner.kind == Fact::Kind::Sum) {
        step.a = inner.base;
        step.b = constants_.of(inner.number + *number);
      }
    }
    std::optional<Register> same = fold(step, constants_);
    if (step.op == Opcode::Cast && bits_of(step.a) + unsigned{step.type.is_signed} <= step.type.bits)
      same = step.a;
    if (same) step = {{.op = Opcode::Move, .target = step.target, .a = *same}, step.place};
  }

  void drop(Step& step) { step = {{.op = Opcode::Use, .a = constants_.of(0)}, step.place}; }

  /// A mark costs an instruction, unless the read that gives the pointer can carry it.
  void simplify_mark(Step& step) {
    if (is_constant(step.a) || fact_of(step.a).kind == Fact::Kind::Sum) return drop(step);
    if (!is_current(step.a)) return;
    Assignment& source = last_[step.a];
    const bool was_marked = std::exchange(source.is_marked, true);
    if (was_marked || (source.step != nullptr && source.step->op == Opcode::Local)) return drop(step);
    if (source.step == nullptr || !is_read(source.step->op)) return;
    source.step->pointee = step.pointee;
    drop(step);
  }

  void simplify_use(Step& step) {
    if (const Fact fact = fact_of(step.a); fact.kind == Fact::Kind::Sum) step.a = fact.base;
    if (!is_constant(step.a) && std::exchange(last_[step.a].checked_in, block_) == block_) drop(step);
  }

  void simplify_access(Step& step) {
    const Fact address = fact_of(step.a);
    if (address.kind == Fact::Kind::Sum && address.number < machine::largest_small_object &&
        step.other < machine::largest_small_object && step.is_plain_access()) {
      step.a = address.base;
      step.other += address.number;
    }
    if (!is_constant(step.a)) last_[step.a].checked_in = block_;
  }

  void visit(Step& step) {
    for_each_operand(step, [&](Register& id) { id = source_of(id); });
    if (step.is_mark()) return simplify_mark(step);
    if (step.op == Opcode::Use) return simplify_use(step);
    if (step.is_operator()) simplify_operator(step);
    if (is_access(step.op)) simplify_access(step);
    const Assignment assignment{&step, block_, ++time_, fact_of_result(step), bits_of_result(step)};
    for_each_result(step, [&](Register id) { last_[id] = assignment; });
    if (step.op == Opcode::CompareExchange) last_[step.c] = {nullptr, block_, time_, {}, 1};
  }

  /// Where an exit goes, if that is known at the end of this block.
  [[nodiscard]] BlockId decide(const Exit& exit) const {
    if (!exit.branches()) return exit.targets[0];
    const std::optional<std::uint64_t> known = constants_.value_of(source_of(exit.tested));
    return known ? exit.targets[*known == exit.value ? 0 : 1] : no_id;
  }

  void visit(Exit& exit) {
    if (exit.branches()) {
      const Fact test = equality(source_of(exit.tested), exit.value);
      exit.tested = test.base;
      exit.value = test.number;
      if (test.kind == Fact::Kind::Differs) std::swap(exit.targets[0], exit.targets[1]);
      if (const BlockId only = decide(exit); only != no_id) {
        exit = Exit::to(only, exit.place);
        has_changed_flow_ = true;
      }
    }
    // `a && b` and a `return` from an inner scope set a flag, and jump to a test of it.
    for (BlockId& target : exit.targets) {
      while (target != no_id && target > block_ && body_.blocks[target].steps.empty()) {
        const BlockId further = decide(body_.blocks[target].exit);
        if (further == no_id || further == target || (further > block_ && further < target)) break;
        target = further;
        has_changed_flow_ = true;
      }
    }
  }

  Constants& constants_;
  Body& body_;
  std::vector<std::uint32_t> counts_;
  std::vector<Assignment> last_;
  BlockId block_ = 0;
  std::uint32_t time_ = 0;
  bool has_changed_flow_ = false;
};

}  // namespace

bool propagate(Draft& draft, Body& body) { return Propagation(draft, body).run(); }

}  // namespace fenceline::assemble
