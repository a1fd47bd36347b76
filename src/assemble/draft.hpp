#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "machine/image.hpp"
#include "support/hash.hpp"

/// A real program on its way to an `Image`. A reader writes each routine in the plainest way, as blocks over
/// any number of registers, and `assemble` makes it short.
namespace fenceline::assemble {

using machine::no_id;
using machine::Opcode;
using machine::PlaceId;
using machine::Register;
using Registers = std::vector<Register>;
using BlockId = std::uint32_t;

constexpr IntType unsigned_of(unsigned bits) { return {static_cast<std::uint8_t>(bits), false}; }
inline constexpr IntType word_type = unsigned_of(64);
constexpr std::uint64_t mask_of(unsigned bits) { return bits >= 64 ? UINT64_MAX : (1ULL << bits) - 1; }

/// The constants of all routines. They are registers from `unset` up.
class Constants {
 public:
  static constexpr Register unset = 1U << 31U;

  Register of(std::uint64_t value);
  [[nodiscard]] std::optional<std::uint64_t> value_of(Register id) const {
    return id > unset ? std::optional(values_[id - unset - 1]) : std::nullopt;
  }

 private:
  std::vector<std::uint64_t> values_;
  std::unordered_map<std::uint64_t, Register> registers_;
};

constexpr bool is_constant(Register id) { return id >= Constants::unset; }

/// Places in a form that is cheap to make. Most belong to instructions that are dropped.
class Places {
 public:
  /// A file and a function.
  std::uint32_t add_scope(Frame frame);
  PlaceId add(std::uint32_t scope, unsigned line, unsigned column, PlaceId inlined_at = no_id);
  /// Where `inner` is, once its routine is inlined at `call`.
  PlaceId within(PlaceId inner, PlaceId call);
  /// Its index among the image's places, to which it is added if need be.
  PlaceId publish(PlaceId place, machine::Image& image);

 private:
  /// The arguments of `add`.
  using Entry = std::array<std::uint32_t, 4>;

  std::vector<Frame> scopes_;
  std::vector<Entry> entries_;
  std::unordered_map<Entry, PlaceId, SequenceHash> ids_;
  std::vector<PlaceId> published_;
};

/// An instruction that is no jump and no `Loop`. A `CompareExchange` that fails skips its `FinishUpdate`,
/// which comes right after it. The operands of an operator fit its type, unless it is a `Cast`.
struct Step : machine::Instruction {
  PlaceId place = no_id;
  /// See `Image::pointees`. A `Move` that has one is there only to say so.
  machine::TypeId pointee = no_id;
  /// Of a `Call`: the routine has made sure that no bit of its results is unset.
  bool gives_set_values = false;
  /// Of a `Call` or a `Return`.
  Registers arguments;
  Registers results;

  [[nodiscard]] bool is_mark() const { return op == Opcode::Move && pointee != no_id; }
  [[nodiscard]] bool is_operator() const {
    return op <= Opcode::Select || op == Opcode::Pack || op == Opcode::Unpack;
  }
  [[nodiscard]] bool is_plain_access() const;
};

template <typename AnyStep, typename Visit>
void for_each_operand(AnyStep& step, Visit visit) {
  const std::size_t count = machine::operands_of(step).count;
  if (count > 0) visit(step.a);
  if (count > 1) visit(step.b);
  if (count > 2) visit(step.c);
  for (auto& id : step.arguments) visit(id);
}

template <typename AnyStep, typename Visit>
void for_each_result(AnyStep& step, Visit visit) {
  const std::size_t count = machine::results_of(step).count;
  if (count > 0) visit(step.target);
  if (count > 1) visit(step.c);
  for (auto& id : step.results) visit(id);
}

/// How a block ends. It has no target after a `Return` or a `Fail`. With two, it takes the first if `tested`
/// is `value`.
struct Exit {
  std::array<BlockId, 2> targets = {no_id, no_id};
  Register tested = Constants::unset;
  std::uint64_t value = 0;
  PlaceId place = no_id;

  [[nodiscard]] bool branches() const { return targets[1] != no_id; }
  [[nodiscard]] bool jumps() const { return targets[0] != no_id && !branches(); }
  static Exit to(BlockId target, PlaceId place) { return {.targets = {target, no_id}, .place = place}; }
};

struct Block {
  std::vector<Step> steps;
  Exit exit;
  /// Where the last step, which is then a `Call`, goes on if it is unwound.
  BlockId landing = no_id;
  /// Of a loop that starts here.
  PlaceId place = no_id;

  [[nodiscard]] machine::Few successors() const;
};

/// A routine. Nothing jumps to its first block. Every path to a use of a register assigns it first, so a
/// register that has one assignment is as in SSA form.
struct Body {
  std::vector<Block> blocks;
  Registers parameters;
  /// Those that a caller need not have set.
  Registers unchecked_parameters;
  Register registers = 0;

  Register fresh() { return registers++; }
};

struct Draft {
  /// All but its code and its registers. It has no places until `Places::publish` adds them.
  machine::Image image;
  Constants constants;
  Places places;
  /// For each routine. That of one which is only declared has no blocks.
  std::vector<Body> bodies;
  /// The routines that can be reached other than by a direct call.
  std::vector<std::size_t> roots;

  /// An index into `Image::messages`.
  std::uint32_t message(FailureKind kind, const std::string& reason);
  /// The routine that a `Call` calls, if that is known.
  [[nodiscard]] std::optional<std::size_t> callee_of(const Step& step) const;

 private:
  std::map<std::pair<FailureKind, std::string>, std::uint32_t> messages_;
};

/// A register that already has the result of an operator, if its constant operands tell.
std::optional<Register> fold(const machine::Instruction& instruction, Constants& constants);

/// Gives the image its code. The caller is still to call `Image::finish`.
void assemble(Draft& draft);

}  // namespace fenceline::assemble
