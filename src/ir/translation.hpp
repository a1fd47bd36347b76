#pragma once

#include "ir/integers.hpp"
#include "ir/linker.hpp"

/// The translation of one function, an instruction at a time. Each file has the functions that follow its
/// name here. They throw `Unsupported`, and those that give `Registers` give the instruction's value.
namespace fenceline::ir {

using assemble::BlockId;
using machine::no_id;

struct Translation {
  /// Of a function, or of the initial value of a variable.
  Translation(Linker& of_program, Node global);

  Linker& linker;
  const Llvm& llvm;
  Module& module;
  assemble::Body body;
  assemble::Builder out;
  Integers integers;

  /// One register for each leaf of its type.
  std::unordered_map<Node, Registers> values;
  /// By `alloca` or argument: its debug information, and its index in `Image::locals`.
  std::unordered_map<Node, MetadataRef> variables;
  std::unordered_map<Node, std::uint32_t> locals;
  /// Its pointer variables are the user's or a library's, so that their types can name objects.
  bool marks_pointers = false;
  /// The address of the arguments past the last parameter.
  Register further_arguments = 0;

  Registers value_of(Node node);
  Registers operand(Node user, unsigned index) { return value_of(llvm.GetOperand(user, index)); }
  /// A scalar has one lane.
  std::vector<Number> lanes_of(Node node);
  Number number_of(Node scalar) { return {value_of(scalar), module.bits_of(llvm.TypeOf(scalar))}; }
  Registers fresh_for(TypeRef type);
  Registers unset_for(TypeRef type);
};

Registers registers_of(const std::vector<Number>& lanes);

// functions.cpp

assemble::Body translate_function(Linker& linker, Node function);

// constants.cpp

Registers translate_constant(Translation& in, Node constant);
/// Nothing, if its value is not supported.
std::optional<std::string> initial_bytes(Linker& linker, Node variable);

// operators.cpp

/// An instruction or a constant expression that only computes.
Registers translate_operator(Translation& in, Node node, Operation operation);

// floats.cpp

/// Throws unless it is `float` or `double`, or a vector of those.
void require_usual_float(const Translation& in, TypeRef type);
/// From `FloatAdd` to `FloatLess`.
Number float_operator(Translation& in, Opcode op, const Number& a, const Number& b);
Register compare_floats(Translation& in, unsigned predicate, const Number& a, const Number& b);
/// The greater or the lesser. If one is not a number, it is the other.
Number float_extreme(Translation& in, bool wants_greater, const Number& a, const Number& b);
Number convert_float(Translation& in, Operation operation, const Number& from, unsigned bits);
/// Calls the C library's version of a function for that width.
Number call_math(Translation& in, std::string_view name, const std::vector<Number>& arguments);

// accesses.cpp

Registers translate_alloca(Translation& in, Node alloca);
Registers load_plain(Translation& in, Register address, TypeRef type);
void store_plain(Translation& in, Register address, TypeRef type, const Registers& value);
/// As `memmove` and `memset`. `alignment` is that of the addresses.
void copy_bytes(Translation& in, Register target, Register source, Register size, std::uint64_t alignment);
void fill_bytes(Translation& in, Register target, Register byte, Register size, std::uint64_t alignment);
Registers translate_load(Translation& in, Node load);
void translate_store(Translation& in, Node store);
Registers translate_update(Translation& in, Node update);
Registers translate_exchange(Translation& in, Node exchange);
void translate_fence(Translation& in, Node fence);
void emit_fence(Translation& in, Order order);

// calls.cpp

void receive_parameters(Translation& in, Node function);
/// The `Call`, if it emits one, is the last step.
Registers translate_call(Translation& in, Node call);
Registers call_runtime(Translation& in, std::string_view symbol, const Registers& arguments,
                       std::size_t results);
/// `va_start`, `va_copy` and `va_arg`.
void start_arguments(Translation& in, Register list);
void copy_arguments(Translation& in, Register target, Register source);
Registers next_argument(Translation& in, Register list, TypeRef type);
Registers translate_landing_pad(Translation& in, Node pad);
void resume_unwinding(Translation& in, Register exception);

// intrinsics.cpp

Registers translate_intrinsic(Translation& in, Node call, std::string_view name);

// arithmetic.cpp

/// An intrinsic that only computes, by its name without "llvm." and its types. Nothing, if it is no such.
std::optional<Registers> translate_arithmetic(Translation& in, Node call, std::string_view name);

// assembly.cpp

Registers translate_assembly(Translation& in, Node call, Node assembly);

}  // namespace fenceline::ir
