#pragma once

// No language says where a variable lies. So a test that compares the addresses of two variables gets a table
// with a rank for each, which starts as any values and is never written: all threads see the same order.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// `add_ranks` adds the table, if the survey shows a need. `name_ranks` names its cells once all variables
/// are known.
void add_ranks(Context& context);
void name_ranks(Context& context);

/// `left < right`, for values of 64 bits that may be addresses.
Expr is_lower_address(Context& context, IntType type, Expr left, Expr right, Span span);

/// Refuses `value OP by` if it is an address, and the result would depend on where its variable lies.
void check_is_placeless(Context& context, Op op, const Expr& value, const Expr& by, Span span);
/// Refuses `left - right` if they are addresses in two different variables.
void check_is_in_one_variable(Context& context, const Expr& left, const Expr& right, Span span);

}  // namespace fenceline::parse::clike
