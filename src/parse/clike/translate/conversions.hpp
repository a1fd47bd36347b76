#pragma once

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// Reads a scalar or atomic place, and turns an array into a pointer. A struct stays a place.
Operand to_value(Context& context, Operand operand);
/// 1 if the operand counts as true, else 0.
Expr to_truth(Context& context, Operand operand);
/// The operand's value, which must be an integer.
Operand to_integer(Context& context, Operand operand);
/// The value as the scalar `type`. Only a cast converts between pointers and integers, or calls an `explicit`
/// conversion.
Operand convert(Context& context, Operand operand, const Type* type, bool is_cast = false);

/// As `to_value`, but a class converts itself: to `target` if that is given, and else to its one scalar type.
Operand to_scalar(Context& context, Operand operand, const Type* target = nullptr,
                  bool allows_explicit = false);
/// Whether it is an array that turns into a pointer.
bool decays(const Context& context, const Type& type);

/// The integer `operand` as a value of `type`.
Expr widen(Operand operand, IntType type);
/// The type in which C does arithmetic on the two.
IntType common_type(IntType left, IntType right = int_type);
/// Whether a variable of one type may be accessed as the other.
bool same_layout(const Type& left, const Type& right);

}  // namespace fenceline::parse::clike
