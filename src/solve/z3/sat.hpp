#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "program/expression.hpp"
#include "solve/workspace.hpp"
#include "support/deadline.hpp"

namespace fenceline::solve {

/// A formula, or its negation.
struct Literal {
  std::uint32_t code = 0;

  Literal operator!() const { return {code ^ 1U}; }
  friend auto operator<=>(Literal, Literal) = default;
};
inline constexpr Literal truth{0};
inline constexpr Literal falsity{1};
using Literals = std::vector<Literal>;

/// A 64-bit vector that holds a `Value`.
using Bits = Id<struct BitsTag>;

/// One incremental Z3 solver, behind small value types that fold constants as formulas are built. Every
/// call may throw `Interrupted`.
class Sat {
 public:
  Sat(Workspace& workspace, const Deadline& deadline);
  ~Sat();
  Sat(const Sat&) = delete;
  Sat& operator=(const Sat&) = delete;

  Literal fresh();
  Literal all(Literals parts);
  Literal any(Literals parts);
  Literal both(Literal first, Literal second) { return all({first, second}); }
  /// Adds a clause, unless it has been added before.
  void require(Literals clause);
  void at_most_one(std::span<const Literal> options);
  /// How many clauses have been added.
  [[nodiscard]] std::size_t clauses() const;

  Bits fresh_bits(IntType type);
  Bits constant(Value value);
  Bits select(Literal condition, Bits chosen, Bits otherwise);
  /// Both work as `fenceline::apply` does. `compare` is for `Equal` and `Less`, and `apply` for the other
  /// operators.
  Bits apply(Op op, IntType type, Bits left, Bits right);
  Literal compare(Op op, IntType type, Bits left, Bits right);

  /// Whether the clauses can be true with `assumed`, which is from `fresh`.
  bool solve(Literal assumed) { return search(assumed, false).value(); }
  /// The same, but it gives up after a fixed number of conflicts. What it has learned is kept.
  std::optional<bool> solve_if_easy(Literal assumed) { return search(assumed, true); }
  /// These two read the solution that was found last.
  bool is_true(Literal literal);
  Value value(Bits bits);

 private:
  struct State;
  /// Counts `work`, and throws `Interrupted` if the solver may no longer be used.
  State& use(Work work);
  std::optional<bool> search(Literal assumed, bool gives_up);

  const Deadline& deadline_;
  std::shared_ptr<Session> session_;
  /// Shared with the thread of an abandoned search, which may outlive this object.
  std::shared_ptr<State> state_;
  bool gives_up_ = false;
};

}  // namespace fenceline::solve
