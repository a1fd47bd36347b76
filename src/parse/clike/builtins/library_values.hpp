#pragma once

// Orders, scopes and thread ids.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

const Type* order_type();
const Type* scope_type();
/// The members of a vector.
inline constexpr std::string_view axes = "xyzw";
const Type* vector_type(Context& context, IntType element, std::size_t size);

/// The meaning of a constant argument.
Order memory_order(Context& context, const Node& argument);
Scope cuda_scope(Context& context, const Node& argument);
Scope glsl_scope(Context& context, const Node& argument);

/// The bits of GLSL's `gl_Semantics` and `gl_StorageSemantics` constants.
namespace glsl {
inline constexpr Value acquire = 0x2;
inline constexpr Value release = 0x4;
inline constexpr Value acquire_release = 0x8;
inline constexpr Value make_available = 0x2000;
inline constexpr Value make_visible = 0x4000;
inline constexpr Value is_volatile = 0x8000;
/// In the order of `VulkanMode`'s storage classes.
inline constexpr std::array<Value, 4> storage = {0x40, 0x100, 0x800, 0x1000};
}  // namespace glsl

/// These are `unsigned`.
Operand subgroup_size(Context& context, Span span);
Operand index_in_group(Context& context, Span span);
Operand threads_in_group(Context& context, Span span);
Operand lane_of(Context& context, Span span);

}  // namespace fenceline::parse::clike
