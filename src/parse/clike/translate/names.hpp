#pragma once

// Looks up what a test declares. A name that it does not declare may be the library's: see builtins/.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// These return null if there is no such name.
Symbol* find_value(Context& context, const Name& name);
const Type* find_type(Context& context, const Name& name);
Namespace* find_namespace(Context& context, const Name& name);

/// The class or namespace that a declaration of `name` adds to.
Namespace& home_of(Context& context, const Name& name);
/// The inner namespace `name`, which is made if it is new.
Namespace& open_namespace(Context& context, Namespace& outer, std::string_view name);
void add_value(Context& context, const Name& name, Symbol symbol);

/// The name without `std::`, `cuda::` and the like; empty if it is qualified by a name of the test's own.
std::string library_name(Context& context, const Name& name);

/// Fails with "unknown WHAT", and the closest name that is known.
[[noreturn]] void fail_unknown(Context& context, std::string_view what, const Name& name);

}  // namespace fenceline::parse::clike
