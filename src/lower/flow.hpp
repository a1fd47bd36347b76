#pragma once

#include <optional>
#include <vector>

#include "program/program.hpp"
#include "support/deadline.hpp"

namespace fenceline {

/// The instructions from `header`, the target of one or more backward jumps, to the last of those jumps.
/// Loops nest properly: if `goto`s make a loop end inside a later loop, it is extended to contain that loop.
struct Loop {
  std::size_t header = 0;
  std::size_t end = 0;
  /// The last backward jump, for reports.
  std::size_t latch = 0;
  /// More than one jump leads back, so it may be nested loops that start at one instruction.
  bool may_be_several = false;
  /// The registers whose values at the header can affect an access, a barrier, an assertion, the condition,
  /// or whether a loop ends.
  std::vector<RegisterId> live;
  /// The live registers that the loop may change, each with a type that can hold every value the loop gives
  /// it.
  std::vector<std::pair<RegisterId, IntType>> changed;
  /// If the loop is sure to end and nothing depends on it, as with a delay loop, it is not run at all. This
  /// is then the instruction at which to go on.
  std::optional<std::size_t> bypass;

  [[nodiscard]] bool contains(std::size_t instruction) const {
    return header <= instruction && instruction < end;
  }
};

/// The control flow of one body. The index `code.size()` stands for the end of the body.
struct Flow {
  /// By header, so an outer loop comes before those in it.
  std::vector<Loop> loops;
  /// For each instruction, its immediate post-dominator: for a branch, where its arms rejoin. Empty unless
  /// the body has loops or `with_rejoins` was set.
  std::vector<std::size_t> rejoin;

  [[nodiscard]] const Loop* loop_at(std::size_t header) const;
};

/// `observed` are the registers that matter at the end. Throws `Interrupted`.
Flow analyse_flow(const Body& body, const std::vector<RegisterId>& observed, bool with_rejoins,
                  const Deadline& deadline = Deadline());

/// Whether the operation writes the register.
bool defines(const Operation& operation, RegisterId id);
/// The registers that it writes, and those that it reads.
std::vector<RegisterId> targets_of(const Operation& operation);
std::vector<RegisterId> uses(const Operation& operation);
/// Whether it is sure that no path from an instruction reads the register before it writes it.
bool is_dead_at(const Body& body, std::size_t start, RegisterId id, bool is_observed);

/// The one or two instructions that can follow.
std::vector<std::size_t> successors(const Body& body, std::size_t instruction);

/// Whether each instruction can be reached from `start` without passing `stop`.
std::vector<bool> region(const Body& body, std::size_t start, std::size_t stop);

/// Whether a loop that only computes on registers is sure to end, given that the loops inside it are.
bool counts_to_an_end(const Body& body, const Flow& flow, const Loop& loop);

}  // namespace fenceline
