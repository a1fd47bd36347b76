#pragma once

// Operators on classes, enums and arrays.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// Whether an operand of this type may make `symbol` a call.
bool may_overload(const Context& context, const Type& type, std::string_view symbol);
/// Calls the function of the test's own that `node` means with these operands, if there is one. It also
/// compares what is compared part by part: `std::array`, a class with a defaulted `==`, and all of GLSL's.
std::optional<Operand> call_operator(Context& context, const Node& node, std::span<const Operand> operands);

}  // namespace fenceline::parse::clike
