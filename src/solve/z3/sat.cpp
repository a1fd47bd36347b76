#include "solve/z3/sat.hpp"

#include <algorithm>
#include <fenceline/error.hpp>
#include <limits>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "solve/z3/session.hpp"
#include "support/hash.hpp"

namespace fenceline::solve {
namespace {

constexpr unsigned width = 64;

/// What Z3 takes to build a term, and to take in a clause.
constexpr Work work_of_a_term = 1000;
constexpr Work work_of_a_clause = 2000;

/// Z3's steps get slower as a search goes on and learned clauses pile up. So the work charged for a step
/// starts at the first number, and grows by 1 for each so many steps of the search.
constexpr Work work_of_a_first_step = 350;
constexpr Work steps_for_each_unit_more = 6000;

Work work_of_steps(std::uint64_t steps) {
  return steps * (work_of_a_first_step + steps / steps_for_each_unit_more);
}

/// The fewest steps that use up `budget`.
std::uint64_t steps_to_spend(Work budget) {
  std::uint64_t too_few = 0;
  for (std::uint64_t stride = 1U << 30U; stride > 0; stride /= 2) {
    if (work_of_steps(too_few + stride) < budget) too_few += stride;
  }
  return too_few + 1;
}

/// Z3 turns one assertion into gates without looking for an interrupt. So a bit-vector with more gates behind
/// it than this gets a name, and an assertion of its own.
constexpr std::size_t most_gates_at_once = 16'000;
/// Up to this many gates and clauses, anything that Z3 does without looking for an interrupt is brief.
constexpr std::size_t small_formula = 20'000;

constexpr unsigned conflicts_of_a_hard_search = 2000;

std::size_t gates_of(Op op, IntType type) {
  const bool is_quadratic =
      op == Op::Multiply || op == Op::Divide || op == Op::Remainder || op == Op::CountOnes;
  return std::size_t{type.bits} * (is_quadratic ? type.bits : 4);
}

/// Sorts the operands of a conjunction or a clause, and drops duplicates and neutral constants. Returns false
/// if the result is the constant `decisive`: an operand is that constant, or the negation of another operand.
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

struct Sat::State {
  explicit State(std::shared_ptr<Session> owner)
      : session(std::move(owner)),
        context(session->context()),
        solver(context, z3::solver::simple()),
        model(context) {}

  Literal add(const z3::expr& formula) {
    formulas.push_back(formula);
    formulas.push_back(!formula);
    return {static_cast<std::uint32_t>(formulas.size() - 2)};
  }
  /// Adds `narrow`, of `type`, which takes `gates` besides those of its operands.
  Bits add_bits(z3::expr narrow, IntType type, std::size_t gates, std::initializer_list<Bits> parts = {}) {
    size += gates;
    for (const Bits part : parts) gates += gates_behind[part];
    if (gates > most_gates_at_once) {
      const z3::expr name = context.constant(new_name(), narrow.get_sort());
      unasserted.push_back(name == std::exchange(narrow, name));
      gates = 0;
    }
    vectors.push_back(extended(narrow, type));
    gates_behind.push_back(gates);
    return Bits(vectors.size() - 1);
  }
  z3::symbol new_name() { return context.int_symbol(names++); }
  z3::expr join(decltype(Z3_mk_and) make, const Literals& parts) {
    size += parts.size() / 2;
    operands.clear();
    for (const Literal part : parts) operands.push_back(formulas[part.code]);
    return {context, make(context, operands.size(), operands.data())};
  }
  void solve(Literal assumed) {
    for (const z3::expr& assertion : std::exchange(unasserted, {})) {
      if (session->is_abandoned()) return;
      solver.add(assertion);
    }
    Z3_ast assumption = formulas[assumed.code];
    answer = Z3_solver_check_assumptions(context, solver, 1, &assumption);
    if (answer == Z3_L_TRUE) model = solver.get_model();
  }
  [[nodiscard]] Session::Size size_class() const {
    return size <= small_formula ? Session::Size::Small : Session::Size::Large;
  }

  std::shared_ptr<Session> session;
  z3::context& context;
  z3::solver solver;
  z3::model model;
  Z3_lbool answer = Z3_L_UNDEF;
  /// Z3 simplifies what is asserted, which can take long, so that waits for the next search.
  std::vector<z3::expr> unasserted;
  /// Indexed by `Literal::code`.
  std::vector<z3::expr> formulas;
  std::vector<z3::expr> vectors;
  std::vector<std::size_t> gates_behind;
  std::unordered_map<Literals, Literal, LiteralsHash> conjunctions;
  std::unordered_set<Literals, LiteralsHash> clauses;
  std::vector<Z3_ast> operands;
  int names = 0;
  /// Roughly how many gates and clauses the formula has.
  std::size_t size = 0;
};

Sat::Sat(Workspace& workspace, const Deadline& deadline)
    : deadline_(deadline), session_(workspace.session(deadline)), state_(std::make_shared<State>(session_)) {
  state_->add(state_->context.bool_val(true));
  z3::params params(state_->context);
  params.set("ctrl_c", false);
  params.set("relevancy", 0U);
  // Without a logic, Z3 first surveys the formula. That can take minutes, and it ignores interrupts
  // meanwhile.
  params.set("smt.logic", state_->context.str_symbol("QF_BV"));
  state_->solver.set(params);
}

Sat::~Sat() {
  const Session::Size size = state_->size_class();
  session_->release(std::move(state_), size, deadline_);
}

Sat::State& Sat::use(Work work) {
  session_->require_usable(deadline_);
  deadline_.spend(work);
  return *state_;
}

Literal Sat::fresh() {
  State& state = use(work_of_a_term);
  return state.add(state.context.constant(state.new_name(), state.context.bool_sort()));
}

Literal Sat::all(Literals parts) {
  deadline_.spend(20 * parts.size());
  if (!normalise(parts, falsity)) return falsity;
  if (parts.size() <= 1) return parts.empty() ? truth : parts[0];
  State& state = use(work_of_a_term);
  const auto [found, is_new] = state.conjunctions.try_emplace(parts);
  if (is_new) found->second = state.add(state.join(Z3_mk_and, parts));
  return found->second;
}

Literal Sat::any(Literals parts) {
  for (Literal& part : parts) part = !part;
  return !all(std::move(parts));
}

void Sat::require(Literals clause) {
  deadline_.spend(20 * clause.size());
  if (!normalise(clause, truth)) return;
  State& state = use(work_of_a_clause);
  if (!state.clauses.insert(clause).second) return;
  if (clause.empty()) clause.push_back(falsity);
  state.unasserted.push_back(clause.size() == 1 ? state.formulas[clause[0].code]
                                                : state.join(Z3_mk_or, clause));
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
  State& state = use(work_of_a_term);
  return state.add_bits(state.context.constant(state.new_name(), state.context.bv_sort(type.bits)), type, 0);
}

Bits Sat::constant(Value value) {
  State& state = use(work_of_a_term);
  return state.add_bits(state.context.bv_val(value, width), long_type, 0);
}

Bits Sat::select(Literal condition, Bits chosen, Bits otherwise) {
  State& state = use(work_of_a_term);
  return state.add_bits(
      z3::ite(state.formulas[condition.code], state.vectors[chosen], state.vectors[otherwise]), long_type,
      width, {chosen, otherwise});
}

Bits Sat::apply(Op op, IntType type, Bits left, Bits right) {
  State& state = use(4 * work_of_a_term);
  const auto narrow = [&](Bits bits) { return state.vectors[bits].extract(type.bits - 1, 0); };
  const z3::expr result = arithmetic(op, type, narrow(left), narrow(right));
  if (op == Op::Cast) return state.add_bits(result, type, 0, {left});
  return state.add_bits(result, type, gates_of(op, type), {left, right});
}

Literal Sat::compare(Op op, IntType type, Bits left, Bits right) {
  State& state = use(work_of_a_term);
  state.size += width;
  const z3::expr& a = state.vectors[left];
  const z3::expr& b = state.vectors[right];
  if (op == Op::Equal) return state.add(a == b);
  return state.add(type.is_signed ? a < b : z3::ult(a, b));
}

std::optional<bool> Sat::search(Literal assumed, bool gives_up) {
  State& state = use(100 * work_of_a_term);
  if (std::exchange(gives_up_, gives_up) != gives_up)
    state.solver.set("max_conflicts",
                     gives_up ? conflicts_of_a_hard_search : std::numeric_limits<unsigned>::max());
  deadline_.poll();
  const std::optional<Work> budget = deadline_.work_left();
  session_->limit_steps(budget ? std::optional(steps_to_spend(*budget)) : std::nullopt);
  session_->run([state = state_, assumed] { state->solve(assumed); }, state.size_class(), deadline_);
  if (budget) deadline_.spend(work_of_steps(session_->steps_taken(state.solver)));
  if (state.answer != Z3_L_UNDEF) return state.answer == Z3_L_TRUE;
  deadline_.poll();
  const std::string reason = state.solver.reason_unknown();
  if (reason.find("memo") != std::string::npos) throw Interrupted::out_of_memory();
  if (gives_up) return std::nullopt;
  throw Interrupted{Interrupted::Cause::SolverGaveUp, "Z3 gave up: " + reason};
}

bool Sat::is_true(Literal literal) {
  State& state = use(work_of_a_term);
  return state.model.eval(state.formulas[literal.code & ~1U], true).is_true() == ((literal.code & 1U) == 0);
}

Value Sat::value(Bits bits) {
  State& state = use(4 * work_of_a_term);
  return static_cast<Value>(state.model.eval(state.vectors[bits], true).get_numeral_uint64());
}

}  // namespace fenceline::solve
