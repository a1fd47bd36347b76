#pragma once

#include <optional>
#include <set>
#include <vector>

#include "lower/flow.hpp"

namespace fenceline::columns {

/// What one thread runs of its body, given its ids. Instructions keep their indices.
struct ThreadCode {
  /// With constants folded in. Unset for an instruction that is never reached, or has no effect.
  std::vector<std::optional<Operation>> operations;
  /// For each instruction, and for the end: the registers whose values matter before it.
  std::vector<std::vector<bool>> live;

  /// The first instruction from `at` on that is left, or the end.
  [[nodiscard]] std::size_t landing(std::size_t at) const;
  [[nodiscard]] bool goes_straight_on(const Jump& jump, std::size_t at) const;
  /// The landings of the jumps that do not go straight on.
  [[nodiscard]] std::set<std::size_t> jump_targets() const;
};

template <typename Visit>
void for_each_expression(Operation& operation, const Visit& visit) {
  std::visit(
      [&](auto& one) {
        if constexpr (requires { one.access; }) visit(one.access.address);
        if constexpr (requires { one.value; }) visit(one.value);
        if constexpr (requires { one.condition.op; }) visit(one.condition);
      },
      operation);
  if (auto* const update = std::get_if<Update>(&operation); update != nullptr && update->condition)
    visit(*update->condition);
  if (auto* const barrier = std::get_if<Barrier>(&operation); barrier != nullptr && barrier->id)
    visit(*barrier->id);
}

bool mentions(const Expr& expr, RegisterId id);

/// `initial` has the value of each register at the start, where that is known. With `keeps_branches`, code
/// that constants rule out stays.
ThreadCode specialise(const Body& body, const std::vector<std::optional<Value>>& initial,
                      const std::vector<RegisterId>& observed, bool keeps_branches);

}  // namespace fenceline::columns
