// The only file that includes Z3.

#include "solve/z3/sat.hpp"

#include <z3++.h>

#include <algorithm>
#include <condition_variable>
#include <fenceline/error.hpp>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <unordered_set>

#include "support/hash.hpp"

namespace fenceline::solve {
namespace {

constexpr unsigned width = 64;

/// Interrupts Z3 when a deadline passes. Z3 may miss an interrupt that comes as a search starts, so it is
/// repeated; and it must not get one between searches, which would make later calls fail.
class Watcher {
 public:
  Watcher(z3::context& context, const Deadline& deadline) {
    thread_ = std::jthread([this, &context, &deadline](const std::stop_token& stop) {
      std::unique_lock lock(mutex_);
      while (!stop.stop_requested()) {
        wake_.wait_for(lock, stop, std::chrono::milliseconds(20), [] { return false; });
        if (searching_ && deadline.passed()) context.interrupt();
      }
    });
  }

  void set_searching(bool searching) {
    const std::scoped_lock lock(mutex_);
    searching_ = searching;
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any wake_;
  bool searching_ = false;
  std::jthread thread_;
};

/// Sorts the operands of a conjunction or a clause. False if one is `decisive`, or the negation of another.
bool normalise(Literals& parts, Literal decisive) {
  std::erase(parts, !decisive);
  std::sort(parts.begin(), parts.end());
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
  return (parts.empty() || parts[0] != decisive) &&
         std::ranges::adjacent_find(parts, [](Literal a, Literal b) { return a == !b; }) == parts.end();
}

struct LiteralsHash {
  std::size_t operator()(const Literals& literals) const {
    return hash_of(literals, [](Literal literal) { return literal.code; });
  }
};

z3::expr extended(const z3::expr& narrow, IntType type) {
  if (type.bits == width) return narrow;
  return type.is_signed ? z3::sext(narrow, width - type.bits) : z3::zext(narrow, width - type.bits);
}

z3::expr arithmetic(Op op, IntType type, const z3::expr& a, const z3::expr& b) {
  const z3::expr zero = a.ctx().bv_val(0, type.bits);
  const z3::expr shift = b & a.ctx().bv_val(type.bits - 1, type.bits);
  switch (op) {
    case Op::Cast:
      return a;
    case Op::Add:
      return a + b;
    case Op::Subtract:
      return a - b;
    case Op::Multiply:
      return a * b;
    case Op::Divide:
      return z3::ite(b == zero, zero, type.is_signed ? a / b : z3::udiv(a, b));
    case Op::Remainder:
      return z3::ite(b == zero, zero, type.is_signed ? z3::srem(a, b) : z3::urem(a, b));
    case Op::BitAnd:
      return a & b;
    case Op::BitOr:
      return a | b;
    case Op::BitXor:
      return a ^ b;
    case Op::ShiftLeft:
      return z3::shl(a, shift);
    case Op::ShiftRight:
      return type.is_signed ? z3::ashr(a, shift) : z3::lshr(a, shift);
    case Op::CountOnes: {
      z3::expr count = zero;
      for (unsigned bit = 0; bit < type.bits; ++bit)
        count = count + z3::zext(a.extract(bit, bit), type.bits - 1);
      return count;
    }
    default:
      throw InternalError("not an arithmetic operator");
  }
}

}  // namespace

std::shared_ptr<z3::context> Workspace::context() {
  if (!context_) context_ = std::make_shared<z3::context>();
  return context_;
}

struct Sat::State {
  State(Workspace& owner, const Deadline& limit)
      : workspace(owner),
        deadline(limit),
        shared(owner.context()),
        context(*shared),
        solver(context, z3::solver::simple()),
        model(context),
        watcher(context, limit) {}

  Literal add(const z3::expr& formula) {
    formulas.push_back(formula);
    formulas.push_back(!formula);
    return {static_cast<std::uint32_t>(formulas.size() - 2)};
  }
  Bits add_bits(const z3::expr& vector) {
    vectors.push_back(vector);
    return Bits(vectors.size() - 1);
  }
  z3::symbol new_name() { return context.int_symbol(names++); }
  z3::expr join(decltype(Z3_mk_and) make, const Literals& parts) {
    if (++steps % 4096 == 0) deadline.poll();
    operands.clear();
    for (const Literal part : parts) operands.push_back(formulas[part.code]);
    return {context, make(context, operands.size(), operands.data())};
  }

  Workspace& workspace;
  const Deadline& deadline;
  std::shared_ptr<z3::context> shared;
  z3::context& context;
  z3::solver solver;
  z3::model model;
  /// By the code of a literal.
  std::vector<z3::expr> formulas;
  std::vector<z3::expr> vectors;
  std::unordered_map<Literals, Literal, LiteralsHash> conjunctions;
  std::unordered_set<Literals, LiteralsHash> clauses;
  std::vector<Z3_ast> operands;
  int names = 0;
  std::size_t steps = 0;
  Watcher watcher;
};

Sat::Sat(Workspace& workspace, const Deadline& deadline)
    : state_(std::make_unique<State>(workspace, deadline)) {
  state_->add(state_->context.bool_val(true));
  z3::params params(state_->context);
  params.set("ctrl_c", false);
  params.set("relevancy", 0U);
  state_->solver.set(params);
}

Sat::~Sat() = default;

Literal Sat::fresh() {
  return state_->add(state_->context.constant(state_->new_name(), state_->context.bool_sort()));
}

Literal Sat::all(Literals parts) {
  if (!normalise(parts, falsity)) return falsity;
  if (parts.size() <= 1) return parts.empty() ? truth : parts[0];
  const auto [found, is_new] = state_->conjunctions.try_emplace(parts);
  if (is_new) found->second = state_->add(state_->join(Z3_mk_and, parts));
  return found->second;
}

Literal Sat::any(Literals parts) {
  for (Literal& part : parts) part = !part;
  return !all(std::move(parts));
}

void Sat::require(Literals clause) {
  if (!normalise(clause, truth) || !state_->clauses.insert(clause).second) return;
  if (clause.empty()) clause.push_back(falsity);
  state_->solver.add(clause.size() == 1 ? state_->formulas[clause[0].code] : state_->join(Z3_mk_or, clause));
}

void Sat::at_most_one(std::span<const Literal> options) {
  constexpr std::size_t most_in_pairs = 8;
  if (options.size() <= most_in_pairs) {
    for (std::size_t i = 0; i < options.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) require({!options[i], !options[j]});
    }
    return;
  }
  Literal earlier = options[0];
  for (const Literal option : options.subspan(1)) {
    require({!earlier, !option});
    earlier = any({earlier, option});
  }
}

std::size_t Sat::clauses() const { return state_->clauses.size(); }

Bits Sat::fresh_bits(IntType type) {
  return state_->add_bits(
      extended(state_->context.constant(state_->new_name(), state_->context.bv_sort(type.bits)), type));
}

Bits Sat::constant(Value value) { return state_->add_bits(state_->context.bv_val(value, width)); }

Bits Sat::select(Literal condition, Bits chosen, Bits otherwise) {
  return state_->add_bits(
      z3::ite(state_->formulas[condition.code], state_->vectors[chosen], state_->vectors[otherwise]));
}

Bits Sat::apply(Op op, IntType type, Bits left, Bits right) {
  const auto narrow = [&](Bits bits) { return state_->vectors[bits].extract(type.bits - 1, 0); };
  return state_->add_bits(extended(arithmetic(op, type, narrow(left), narrow(right)), type));
}

Literal Sat::compare(Op op, IntType type, Bits left, Bits right) {
  const z3::expr& a = state_->vectors[left];
  const z3::expr& b = state_->vectors[right];
  if (op == Op::Equal) return state_->add(a == b);
  return state_->add(type.is_signed ? a < b : z3::ult(a, b));
}

bool Sat::solve(Literal assumed) {
  state_->deadline.poll();
  Z3_ast assumption = state_->formulas[assumed.code];
  state_->watcher.set_searching(true);
  const Z3_lbool answer = Z3_solver_check_assumptions(state_->context, state_->solver, 1, &assumption);
  state_->watcher.set_searching(false);
  if (answer == Z3_L_UNDEF || state_->deadline.passed()) {
    state_->workspace.discard();
    throw state_->deadline.interruption().value_or(Interrupted::out_of_memory());
  }
  if (answer == Z3_L_TRUE) state_->model = state_->solver.get_model();
  return answer == Z3_L_TRUE;
}

bool Sat::is_true(Literal literal) {
  const z3::expr& formula = state_->formulas[literal.code & ~1U];
  return state_->model.eval(formula, true).is_true() == ((literal.code & 1U) == 0);
}

Value Sat::value(Bits bits) {
  return static_cast<Value>(state_->model.eval(state_->vectors[bits], true).get_numeral_uint64());
}

}  // namespace fenceline::solve
