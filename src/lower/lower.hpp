#pragma once

#include <optional>
#include <string>
#include <vector>

#include "program/program.hpp"
#include "program/vocabulary.hpp"

namespace fenceline::lower {

/// What a model sees of an event.
struct Label {
  Tags tags;
  Scope scope = Scope::None;

  friend bool operator==(const Label&, const Label&) = default;
};

/// The events of one instruction. Those that are set come in this order.
struct Events {
  std::optional<Label> leading_fence;
  /// The read, the fence or the barrier.
  std::optional<Label> first;
  std::optional<Label> write;
  /// Stands in for `first` and `write` when a compare-exchange fails.
  std::optional<Label> failed_read;
  std::optional<Label> trailing_fence;
};

/// A program in a vocabulary.
struct Translation {
  Vocabulary vocabulary = Vocabulary::C;
  /// For each instruction of each body.
  std::vector<std::vector<Events>> bodies;
  /// Whether a weak compare-exchange may fail for no reason. No GPU instruction does.
  bool spurious_failures = true;
  /// What was weakened or dropped.
  std::vector<std::string> notes;
};

/// Throws `NotExpressible`.
Translation translate(const Program& program, Vocabulary vocabulary);

/// The order and scope of a label in its vocabulary's words: "acquire", "relaxed.gpu".
std::string describe(const Label& label, Vocabulary vocabulary);

}  // namespace fenceline::lower
