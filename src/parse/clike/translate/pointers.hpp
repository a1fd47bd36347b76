#pragma once

// Pointer arithmetic, which must stay inside its array ([expr.add]).
//
// An address alone does not say which array that is: the end of one member is the start of the next. So a
// pointer carries its bounds, also through locals, parameters and results. One that comes from memory gets
// those of the region that it points into. All this is done only for the kinds of element that the first
// translation saw arithmetic on.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// Asks for a second translation, in which pointers to such elements carry their bounds.
void note_step(Context& context, const Type& element);
bool keeps_bounds(const Context& context, const Type& element);
/// Fills in the survey's regions, once every object exists.
void survey_regions(Context& context);

/// Notes that `place` is one of the elements that start at `first` and take up `bytes`.
void set_bounds(const Context& context, Operand& place, const Expr& first, Value bytes);
Bounds bounds_of(Context& context, const Operand& pointer);
/// Bounds that allow any address.
Bounds no_bounds();

/// `moved` is `pointer` after arithmetic. Checks it, and gives it the same bounds.
Operand check_step(Context& context, const Operand& pointer, Operand moved, Span span);
/// Checks arithmetic on an atomic pointer. There a step out of bounds is not undefined, only a later use is.
/// That use cannot be checked, so such a step is refused as unsupported.
void check_atomic_step(Context& context, const Operand& pointer, Operand moved, Span span);
/// To be called before an access through the pointer. Asserts that it is not just past the end of its array.
void check_not_past(Context& context, const Operand& pointer);
/// To be called before the pointer goes where its bounds cannot follow, such as into memory. Refuses a
/// pointer to the end of a member, which would be taken for one to the next member.
void drop_bounds(Context& context, const Operand& pointer);

}  // namespace fenceline::parse::clike
