#pragma once

#include <algorithm>
#include <variant>
#include <vector>

#include "fix/allowed_strengths.hpp"
#include "fix/strength.hpp"
#include "program/program.hpp"

namespace fenceline::fixes {

/// A place next to a statement or cell, where a new fence can go.
struct FenceSlot {
  const StatementSite* statement;
  Side side;
  /// Of a cell.
  std::size_t column = 0;
};

/// One place that `fix` may change, with the strengths that it can give that place.
struct EditPoint {
  struct Alternative {
    Strength strength;
    Features features;
    /// Of changing the test as typed to this.
    int cost;
  };

  using Place = std::variant<const OperationSite*, const DeclarationSite*, FenceSlot>;

  Place place;
  /// By cost. The first is as typed, and the last is the strongest, or in a weakening the weakest.
  std::vector<Alternative> alternatives;

  /// The statement, operation or type.
  [[nodiscard]] Span span() const;
  /// The alternatives that make all the changes of `from` and more, with no other in between.
  [[nodiscard]] std::vector<std::size_t> steps_from(std::size_t from) const;
  /// The features in which an alternative differs from the test as typed.
  [[nodiscard]] Features change(std::size_t alternative) const {
    return alternatives[alternative].features ^ alternatives.front().features;
  }
};

/// A version of the test: the index of an alternative for each edit point. All zeros is the test as typed.
using Candidate = std::vector<std::size_t>;

/// Any change costs this much on top of its weight, so that fewer changes are always cheaper.
inline constexpr int change_cost = 1 << 16;

/// `bias` only breaks ties.
constexpr int cost_of(int weight, int bias) {
  constexpr int biases = 16;
  return change_cost + biases * weight + std::min(bias, biases - 1);
}

enum class Direction : std::uint8_t { Stronger, Weaker };

/// With those of the strengths that lie in that direction from `typed`.
EditPoint edit_point(const EditPoint::Place& place, const Strength& typed,
                     const std::vector<Strength>& strengths, Direction direction, int bias = 0);

/// In the order of the text. They point into `program`, which comes from `parse::for_editing`.
std::vector<EditPoint> find_edit_points(const Program& program, const AllowedStrengths& allowed,
                                        Direction direction);
/// The same, where a new fence can go only into `slots`.
std::vector<EditPoint> find_edit_points(const Program& program, const std::vector<FenceSlot>& slots,
                                        const AllowedStrengths& allowed, Direction direction);

}  // namespace fenceline::fixes
