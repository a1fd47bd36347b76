#pragma once

// The beginning and end of an object's life.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// With no `initializer`, only what has a default gets a value.
void initialize(Context& context, const Operand& place, const Node* initializer);
/// As `initialize`, for a whole local. If the local is in memory and a part of it gets no value, it is marked
/// `may_be_unset`.
void initialize_local(Context& context, const Operand& place, const Node* initializer);
/// Gives a new object the value of an expression that is already evaluated.
void initialize_from(Context& context, const Operand& place, const Operand& value);
/// What a constructor does before its body. `given` is its list of `Designated` initialisers.
void initialize_members(Context& context, const Operand& self, std::span<const Node> given);
/// The value of `x`, `{x}`, `{}` or nothing, as a `type`.
Operand scalar_initializer(Context& context, const Node* initializer, const Type* type, Span span);

/// The place that a reference of this type refers to.
Operand bind_reference(Context& context, const Type& reference, const Node& initializer);
Operand bind_reference(Context& context, const Type& reference, const Operand& value, const void* key);
/// What the name of a reference to that place denotes.
Operand as_alias(Operand place);
/// `type(arguments)` or `type{arguments}`.
Operand temporary(Context& context, const Type* type, const Node& initializer);

/// Both deal with the unit's temporaries from index `first` on. `end_temporaries` ends their lives now.
/// `keep_temporaries` lets them live from the end of `span` to the end of the block.
void end_temporaries(Context& context, std::size_t first);
void keep_temporaries(Context& context, std::size_t first, Span span);

/// Runs the object's destructor, and those of its parts.
void destroy(Context& context, const Operand& place);

}  // namespace fenceline::parse::clike
