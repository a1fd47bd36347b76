#pragma once

// Operations in which the lanes of a warp or subgroup, or the threads of a block, exchange values.

#include "parse/clike/translate/calls.hpp"

namespace fenceline::parse::clike {

/// One call of CUDA's `__syncthreads`.
Barrier block_barrier(Context& context);

/// Each of these fills in the rest of `meeting`, which says who takes part. It then emits that, and returns
/// its result.
Operand fold(Context& context, Barrier meeting, Barrier::Fold how, const Operand& value, Span span);
Operand shuffle(Context& context, Barrier meeting, const Operand& value, Expr lane, Span span);
Operand match(Context& context, Barrier meeting, const Operand& value, Span span);
/// The votes of the 32 lanes from `32 * word` on.
Operand ballot(Context& context, Barrier meeting, Expr predicate, int word, Span span);

/// `left op right` on `unsigned`, with nothing checked.
Expr on_unsigned(Op op, Expr left, Expr right);
Expr unsigned_constant(Value value);
/// A bit for each of the 32 lanes from `32 * word` on that is below `limit`.
Expr lanes_below(const Expr& limit, int word);
/// The bit of `lane` among the 32 lanes from `32 * word` on, or 0 if it is not one of them.
Expr lane_bit(const Expr& lane, int word);

/// GLSL's subgroup operations but for the barriers, and `gl_SubgroupEqMask` with its kin.
std::optional<Operand> call_subgroup_function(Context& context, const Call& call);
std::optional<Operand> subgroup_mask(Context& context, std::string_view name, Span span);
void add_subgroup_names(std::vector<std::string>& names);

}  // namespace fenceline::parse::clike
