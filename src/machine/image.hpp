#pragma once

#include <fenceline/frame.hpp>

#include <string>
#include <unordered_map>
#include <vector>

#include "machine/address.hpp"
#include "machine/code.hpp"

/// A real program, loaded. Its instructions mean what `Opcode` says, with these differences:
///
/// - An access is to the address `a`, and is `type.bytes()` wide, or 16 bytes if it `is_wide`. Memory is
///   little-endian, and the type of an access is unsigned. Its label comes from `program_label`. A plain
///   `Load` or `Store` adds `other` to the address.
/// - Only `Move` and the operators come between an `Update` or a `CompareExchange` and its `FinishUpdate`.
/// - `Loop` has no operands. Each cycle of jumps must pass one.
/// - `BeginLife` and `EndLife` take the address of a `Local`. Its bytes are unset when a life begins.
/// - There is no `Check`, `Wait`, `Arrive`, `Depart`, `Notify`, `Choose`, `Receive` or `End`. The routines of
///   `runtime/primitives.h` have no instructions, and the machine knows them by their symbols.
namespace fenceline::machine {

/// Indices into an image's `places` and `types`.
using PlaceId = std::uint32_t;
using TypeId = std::uint32_t;
inline constexpr std::uint32_t no_id = UINT32_MAX;

struct Place {
  Frame frame;
  /// The call that a compiler has inlined it into.
  PlaceId inlined_at = no_id;
};

/// A type of the source language, as far as it takes to name a byte.
struct Type {
  struct Member {
    /// Empty for a base class.
    std::string name;
    std::uint64_t offset = 0;
    TypeId type = no_id;
  };

  std::string name;
  std::uint64_t size = 0;
  /// It belongs to the standard library, so its members mean nothing to the user.
  bool is_standard = false;
  bool is_signed = false;
  bool is_float = false;
  bool is_pointer = false;
  std::vector<Member> members;
  /// Of an array.
  TypeId element = no_id;
  /// Of a pointer that is a variable or a part of one, if it says something of an object.
  TypeId pointee = no_id;
};

/// A global, a thread-local or a local variable that lives in memory.
struct Variable {
  /// Empty for a temporary.
  std::string name;
  std::uint64_t size = 0;
  TypeId type = no_id;
  PlaceId place = no_id;
  /// Of a global. `Image::add_global` sets it.
  Address address = 0;
  /// The first bytes of a global or a thread-local. The rest are 0.
  std::string bytes;
  bool is_constant = false;
  /// Of a global that the program only declares: an access to it is refused.
  bool is_missing = false;
  /// Of a local: it lives only from a `BeginLife` on.
  bool starts_dead = false;
  /// Of a GPU's buffer: it is as long as it needs to be, and has zeros past `size`.
  bool is_open = false;
  /// Of a GPU's shared variable: it starts with `bytes`, and then zeros.
  bool starts_set = false;
};

/// A function of the program.
struct Routine {
  /// As the linker knows it; and as the user does.
  std::string symbol;
  std::string name;
  /// Its instructions. It has none if it is a primitive, or if the program only declares it: a call to it is
  /// then refused.
  std::uint32_t first = 0;
  std::uint32_t end = 0;
  /// One that a caller leaves out is 0.
  std::vector<Register> parameters;
};

/// What a `Call` or a `Return` hands over.
struct Transfer {
  std::vector<Register> arguments;
  /// Of a `Call`: the registers that receive what is returned; and where it goes on if it is unwound.
  std::vector<Register> results;
  std::uint32_t landing = no_id;
};

/// What a `Fail` says. `FailureKind::Unsupported` refuses the program, and `reason` is the whole message.
/// Otherwise it follows the thread's name: "divides by zero".
struct Message {
  FailureKind kind = FailureKind::User;
  std::string reason;
};

/// A change that `fix` tries, to the atomic operations and fences of one place.
struct Edit {
  /// A fence that is made `Relaxed` is dropped.
  std::optional<Order> order;
  std::optional<Order> failure;
  /// Around an atomic operation, unless they are `Plain`.
  Order fence_before = Order::Plain;
  Order fence_after = Order::Plain;
};

struct Image {
  /// Of all routines. No jump leaves its routine.
  std::vector<Instruction> code;
  /// For each instruction.
  std::vector<PlaceId> place_of;
  std::vector<Routine> routines;
  std::vector<Transfer> transfers;
  std::vector<Message> messages;

  /// The first value of each register. Routines may share registers, since a call keeps those that are live.
  /// A constant is a register that no instruction of any routine writes.
  std::vector<Value> registers;
  /// A constant of which every bit is unset: `undef`, or a variable before its first assignment.
  Register unset = 0;

  std::vector<Variable> globals;
  std::vector<Variable> thread_locals;
  std::vector<Variable> locals;

  /// The routines in which the first thread starts, with no argument; and each other, with its number.
  std::size_t main_routine = 0;
  std::size_t thread_routine = 0;

  std::vector<Place> places;
  std::vector<Type> types;
  /// For some instructions, the type that their `target` points to. This is how a heap object gets a type.
  std::unordered_map<std::uint32_t, TypeId> pointees;

  /// By the innermost place of an operation that is outside the standard library.
  std::unordered_map<PlaceId, Edit> edits;

  /// See `address.hpp`.
  std::size_t owner_of_globals = 0;
  /// Gives it an address, and returns that. Throws `Error` if it is too large, or there are too many.
  Address add_global(Variable global);

  /// Works out the rest. A loader calls it last.
  void finish();

  /// The registers that may still be needed: before an access, a fence or a `Loop` runs; after a `Call`.
  [[nodiscard]] std::span<const Register> live_at(std::size_t at) const {
    return {live_.data() + first_live_[at], live_.data() + first_live_[at + 1]};
  }

 private:
  std::size_t large_globals_ = 0;
  std::vector<Register> live_;
  std::vector<std::uint32_t> first_live_;
};

/// The label of a `Load`, a `Store`, a `Fence`, or a half of a read-modify-write with this order.
LabelId program_label(Opcode op, Order order);
/// The `failed_label` of a compare-exchange.
LabelId label_of_failure(Order order);
/// By `LabelId`.
const std::vector<EventLabel>& program_labels();

/// What is at some bytes of a value.
struct Part {
  /// Such as ".slots[2].next". It does not go into a type of the standard library, but for arrays.
  std::string path;
  /// The innermost type that holds them all.
  TypeId type = no_id;
};
Part part_of(const Image& image, TypeId whole, std::uint64_t offset, std::uint64_t size);

}  // namespace fenceline::machine
