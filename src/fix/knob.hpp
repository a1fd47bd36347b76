#pragma once

#include <variant>
#include <vector>

#include "fix/setting.hpp"
#include "program/program.hpp"
#include "vocabulary/vocabulary.hpp"

namespace fenceline::repair {

/// A place next to a statement or cell, where a fence can go.
struct Gap {
  const StatementSite* statement;
  bool after;
  /// Of a cell.
  std::size_t column = 0;
};

/// One place in the text, with the strengths that can be written there.
struct Knob {
  struct Position {
    Setting setting;
    Features features;
    /// Of turning the knob from the text as typed to here.
    int cost;
  };

  std::variant<const OperationSite*, const DeclarationSite*, Gap> place;
  /// The first is as typed. The rest go ever further from it, and the last is the strongest or the weakest.
  std::vector<Position> positions;

  /// The statement, operation or type.
  [[nodiscard]] Span span() const;
  /// The positions that are one step further from the text as typed than `from` is.
  [[nodiscard]] std::vector<std::size_t> steps_from(std::size_t from) const;
  /// The features in which a position differs from the text as typed.
  [[nodiscard]] Features change(std::size_t position) const {
    return positions[position].features ^ positions.front().features;
  }
};

/// A position for each knob. All zeros is the test as typed.
using Choice = std::vector<std::size_t>;

/// Any change costs this much on top of its weight, so that fewer changes are always cheaper.
inline constexpr int change_cost = 1 << 16;

enum class Direction : std::uint8_t { Stronger, Weaker };

/// The knobs point into `program`. What the model's vocabulary cannot see, such as a scope under `cpp20`, is
/// left as typed, and is generous in a new fence. For `offers_subgroup`, see `Menu`.
std::vector<Knob> find_knobs(const Program& program, Vocabulary vocabulary, Direction direction,
                             bool offers_subgroup = true);

inline bool has_columns(const Program& program) {
  return program.language == Language::Ptx || program.language == Language::Vulkan;
}

}  // namespace fenceline::repair
