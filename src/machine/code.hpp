#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "execution/failure_kind.hpp"
#include "machine/memory.hpp"
#include "support/source.hpp"
#include "vocabulary/labels.hpp"

/// A small register machine, onto which any language can be loaded. It knows no memory model: a thread runs
/// privately until it needs something from outside, and then stops to ask.
namespace fenceline::machine {

/// An index into a function's frame. A constant is a register that no instruction writes.
using Register = std::uint32_t;
/// An index into `Code::labels`.
using LabelId = std::uint8_t;

/// `target`, `a`, `b`, `c` and `other` are the fields of an `Instruction`.
enum class Opcode : std::uint8_t {
  // clang-format off
  /// `target = op a`. All but `Move` and the logical `Not` wrap to the type.
  Move, Cast, Not, CountOnes,
  /// `target = a op b`, wrapped to the type. Dividing by 0 gives 0, and a shift count is taken modulo the
  /// width: a front end adds a `Check` where its language leaves those undefined.
  Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor, ShiftLeft, ShiftRight, Equal, Less,
  /// The upper half of the unsigned product. An integer of 128 bits is two registers, and this is the one
  /// operator on those that the others cannot make up.
  MultiplyHigh,
  /// On the bits of IEEE 754 numbers that are `other` bits wide, which is 32 or 64. They round to the nearest.
  FloatAdd, FloatSubtract, FloatMultiply, FloatDivide, FloatEqual, FloatLess,
  /// Between such a number and the type. An integer is rounded towards 0, or is the nearest that the type has.
  IntegerToFloat, FloatToInteger, FloatToFloat,
  // clang-format on
  /// `target = a ? b : c`. `other` is 1 where that stands for a logical and or or.
  Select,
  /// Goes to the instruction `other`: always, if `a` is not 0, or if it is.
  Jump,
  JumpIf,
  JumpUnless,
  /// Calls the routine whose address is in `a`; returns from one. `other` is an index into
  /// `Image::transfers`.
  Call,
  Return,
  /// `target` receives the address of a new object, which lasts until the routine is left: the variable
  /// `Image::locals[other]`. It has `a` bytes.
  Local,
  /// `target` receives the address of this thread's copy of `Image::thread_locals[other]`.
  ThreadLocal,
  /// A memory error, if some bit of `a` is unset.
  Use,
  /// `target` receives a number that stands for 16 bytes, of which `a` has the first 8 and `b` the rest.
  /// Equal bytes get the same number. This is the value of an access that `is_wide`.
  Pack,
  /// `target` receives the half `other` of the bytes that `a` stands for.
  Unpack,
  /// The thread ends with a failure. `other` is an index into `Image::messages`.
  Fail,
  /// A failure, if `a` is 0. The thread goes on.
  Check,
  /// Starts an iteration of the loop `other`. `a` counts the iterations.
  Loop,
  /// A fence that only a compiler sees.
  CompilerFence,

  // The rest are steps: the thread stops before each, and goes on when it is given an answer. An access is to
  // the address `a`.

  /// Reads into `target`.
  Load,
  /// Reads into `target`, and sleeps if it finds `b`.
  Wait,
  /// Reads into `target`, once something has written. Nothing writes twice.
  Receive,
  /// The first half of a read-modify-write, which reads into `target`. Ordinary instructions compute the new
  /// value, and `FinishUpdate` writes it.
  Update,
  /// The same, if it finds `b`. Otherwise it goes to `other`. `c` receives whether it has succeeded.
  CompareExchange,
  /// Writes `b`.
  Store,
  /// Writes `b`. `c` is what was read.
  FinishUpdate,
  Fence,
  /// Arrives at the barrier `other`. `a` names the place, which must be the same for the threads of one
  /// function, or is 0.
  Arrive,
  /// `target` receives a value of the type that the program does not determine.
  Choose,
  /// Wakes one thread that sleeps on `a`, or all if `other` is 1.
  Notify,
  /// The life of the object at `a` begins, or ends.
  BeginLife,
  EndLife,
  /// Waits until the barrier `other` opens.
  Depart,
  End,

  // These are never in the code. They say why a thread has stopped at a `Loop` or after a `Wait`.

  /// It is back in a state that it was in, and has changed nothing since.
  Idle,
  /// It is back in a state that it was in, but has written.
  Repeat,
  /// The loop has reached a limit.
  Bound,
  Asleep,
};

constexpr bool is_step(Opcode op) { return op >= Opcode::Load; }
constexpr bool is_read(Opcode op) { return op >= Opcode::Load && op <= Opcode::CompareExchange; }
constexpr bool is_write(Opcode op) { return op == Opcode::Store || op == Opcode::FinishUpdate; }
constexpr bool is_access(Opcode op) { return is_read(op) || is_write(op); }
/// Whether a memory model sees it.
constexpr bool is_event(Opcode op) { return op >= Opcode::Load && op <= Opcode::Arrive; }

struct Instruction {
  Opcode op = Opcode::Move;
  IntType type = long_type;
  LabelId label = 0;
  /// Of a compare-exchange that fails.
  LabelId failed_label = 0;
  /// A compare-exchange may fail for no reason.
  bool is_weak = false;
  Register target = 0;
  Register a = 0;
  Register b = 0;
  Register c = 0;
  std::uint32_t other = 0;
  /// An atomic access to 16 bytes: see `Pack`.
  bool is_wide = false;

  friend bool operator==(const Instruction&, const Instruction&) = default;
};

/// What is known of an instruction, beyond what it takes to run it.
struct Site {
  const Origin* origin = nullptr;
  /// Of a `Check`.
  FailureKind failure = FailureKind::User;
  std::string_view reason;
  /// What it reads is only copied, so it may be of a cell that nothing has set.
  bool only_copies = false;
  /// Of a read: the thread does the same for all values but that of the instruction's `b`.
  bool is_only_compared = false;
  /// Of such a `CompareExchange`: when it fails, the thread goes round a loop, and tries it again first
  /// thing.
  bool is_retried = false;
  /// Of a `CompareExchange`: instructions, one of which is sure to come before the next step if it fails.
  std::vector<std::uint32_t> after_failure;
  /// Of an `Update` whose result is not used, and that commutes with others of its kind: `Add`, `And`, `Or`
  /// or `Xor`.
  std::optional<Opcode> commutes_as;
  /// Earlier steps of the same full expression that are not sequenced before this one.
  std::vector<std::uint32_t> unsequenced;
  /// Of a step, a `Loop` or a `Call`: the registers that the thread may still need, before it runs.
  std::vector<Register> live;
};

/// The instructions from `header`, which is a `Loop`, up to `end`.
struct Loop {
  std::uint32_t header = 0;
  std::uint32_t end = 0;
  /// The registers that can affect what the thread does from the header on. A back-off counter is not one.
  std::vector<Register> state;
  /// Some way round it may leave its state as it was.
  bool can_repeat = true;
  /// Some way round it may change neither memory nor its state.
  bool can_idle = true;
  /// How often it goes round depends on what the thread reads or chooses.
  bool is_open = false;
  /// For each of its instructions, whether the header can follow without leaving the loop.
  std::vector<bool> leads_round;

  /// Whether a thread may wait in it for another.
  [[nodiscard]] bool can_wait() const { return can_idle && is_open; }
  /// Whether it may do so in any iteration, since they all start alike.
  [[nodiscard]] bool can_always_wait() const { return can_wait() && state.empty(); }
  [[nodiscard]] bool contains(std::size_t instruction) const {
    return header <= instruction && instruction < end;
  }
};

/// The code that a thread starts in, followed by all that it calls. They share one flat frame.
struct Function {
  /// The last instruction is `End`.
  std::vector<Instruction> code;
  std::vector<Site> sites;
  /// An outer loop comes before those in it.
  std::vector<Loop> loops;
  /// The registers that matter at the end.
  std::vector<Register> results;
  /// The registers whose first value can matter.
  std::vector<bool> is_input;
};

/// How a thread starts.
struct Entry {
  std::size_t function = 0;
  /// The first value of each register.
  std::vector<Value> frame;
  /// Threads meet at barriers only within their group.
  int group = 0;
};

struct Code {
  std::vector<Function> functions;
  std::vector<Entry> threads;
  std::vector<EventLabel> labels;
  Memory memory;

  [[nodiscard]] const Function& function_of(std::size_t thread) const {
    return functions[threads[thread].function];
  }
  [[nodiscard]] bool has(Opcode op) const;
};

/// Up to three registers or instructions.
struct Few {
  std::array<std::uint32_t, 3> items{};
  std::size_t count = 0;

  [[nodiscard]] auto begin() const { return items.begin(); }
  [[nodiscard]] auto end() const { return items.begin() + count; }
  [[nodiscard]] bool has(std::uint32_t item) const { return std::find(begin(), end(), item) != end(); }
};

/// The registers that an instruction reads, and those that it writes, but for those of its `Transfer`.
Few operands_of(const Instruction& instruction);
Few results_of(const Instruction& instruction);
/// The instructions that can follow.
Few successors(const Function& function, std::size_t at);

}  // namespace fenceline::machine
