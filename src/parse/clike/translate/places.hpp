#pragma once

// Where variables live, and how they are read and written.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

Operand make_value(const Type* type, Expr value, Span span);
Operand make_integer(IntType type, Expr value, Span span);
Operand make_constant(Value value, Span span, IntType type = int_type);

/// A new local. `key` is the piece of syntax that it comes from.
Operand allocate(Context& context, const void* key, const Type* type, std::string_view name, Span span);
/// A new local that lives until the end of the statement.
Operand allocate_temporary(Context& context, const void* key, const Type* type, Span span);
/// These mark where a local's life begins and ends. They emit something only if the local is in memory, where
/// other threads may reach it.
void begin_life(Context& context, const Operand& place);
void end_life(Context& context, const Operand& place);
/// No code that is translated from now on may use the local.
void retire(const Operand& place);
/// Adds a variable to shared memory, with every cell 0.
std::size_t add_object(Context& context, const std::string& name, const Type& type, Span span);
/// The copy of a shared variable that the current unit's threads use.
Operand place_of(Context& context, Global& global, Span span);

/// What lies `bytes` into `place`. It has the qualifiers of the whole.
Operand part_of(Context& context, const Operand& place, const Type* type, Expr bytes);
Operand part_of(Context& context, const Operand& place, const Field& field);
Operand element_of(Context& context, const Operand& array, std::size_t index);
/// `index` is a `long`.
Operand element_of(Context& context, const Operand& array, Expr index);
/// As `part_of`, but a member that is a reference gives what it refers to.
Operand member_of(Context& context, const Operand& place, const Field& field);
Operand pointer_to(Context& context, const Operand& place);
Operand dereference(Context& context, const Operand& pointer);
/// The same operand, unaffected by later changes to the variables that it was computed from.
Operand pin(Context& context, Operand operand);

/// A place's address or a pointer's value. A local that it leads to must then live in memory.
Expr address_value(Context& context, const Operand& operand);
/// How a non-atomic operation on a variable of this type orders memory.
Mode plain_mode(const Context& context, const Type& type);

/// Fails if the place is const.
void check_writable(const Context& context, const Operand& place);

/// A value that the language leaves open.
Expr any_value(Context& context, IntType type, Span span);
/// Marks each cell of a local as having no value. To use one is then undefined, or in GLSL gives any value.
void leave_unset(Context& context, const Operand& place);
/// Gives any value to one of a local's registers, if it has none.
void settle(Emitter& code, const Local& local, std::size_t cell, Span span);
/// As `settle`, for a place in a local that has `unset` marks.
void settle_place(Context& context, const Operand& place);

/// These access one cell, and are not atomic.
Operand read(Context& context, const Operand& place);
void write(Context& context, const Operand& place, const Operand& value);
/// Gives a new scalar local its value, and remembers that if it can.
void write_first(Context& context, const Operand& place, const Operand& value, bool remember_constant);
/// Copies a scalar, struct or array. A part with no value stays so.
void copy(Context& context, const Operand& target, const Operand& source);

}  // namespace fenceline::parse::clike
