#pragma once

// Classes and enums.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// A class that is named, but not yet defined.
const Type* declare_record(Context& context, const Name& name);
const Type* define_type(Context& context, const Declaration& definition);

}  // namespace fenceline::parse::clike
