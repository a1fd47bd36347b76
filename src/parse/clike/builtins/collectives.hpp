#pragma once

// Operations in which the lanes of a warp or subgroup, or the threads of a block, exchange values.

#include "parse/clike/translate/calls.hpp"

namespace fenceline::parse::clike {

/// Ballots are this wide, so that they hold a subgroup of any size.
inline constexpr IntType lanes_type{64, false};

enum class Vote : std::uint8_t { Ballot, Count, Any, All };

/// `meeting` says who takes part. These fill in the rest of it, emit it, and give its result.
Operand vote(Context& context, Barrier meeting, Vote kind, Expr predicate, Span span);
Operand shuffle(Context& context, Barrier meeting, const Operand& value, Expr lane, Span span);
Operand match(Context& context, Barrier meeting, const Operand& value, Span span);

}  // namespace fenceline::parse::clike
