#pragma once

#include <optional>

#include "fix/patch/code_text.hpp"
#include "fix/patch/shape.hpp"

/// Debug information gives only a line and a column. These find the operation there. They need
/// not be sure, since what is written with their help is compiled and checked again.
namespace fenceline::fixes {

/// The order that the text spells out: `std::memory_order_acquire`, `__ATOMIC_ACQUIRE`, `Ordering::Acquire`.
std::optional<Order> order_named(std::string_view text);

/// The call that makes the operation at `at`, if its orders can be written there.
std::optional<OperationSite> find_call(const CodeText& code, CodeText::Offset at, const LoadedShape& shape);

/// What a function of C, a built-in or a method of an atomic does, going by its name.
std::optional<OperationSite::Kind> kind_named(std::string_view name);

/// What the call at `at` does, going by the orders that are typed in it.
std::optional<LoadedShape> typed_shape(const CodeText& code, CodeText::Offset at, OperationSite::Kind kind);

/// The assignment, increment or bare read that makes the operation at `at`. `is_c` rules out C++.
std::optional<OperationSite> find_operator(const CodeText& code, CodeText::Offset at,
                                           const LoadedShape& shape, bool is_c);

/// The expression around `at` that is a name with its qualifiers, its object and its arguments.
Span find_operand(const CodeText& code, CodeText::Offset at);

}  // namespace fenceline::fixes
