#pragma once

// The Linux kernel's macros and types. See docs/linux.md.

#include "parse/clike/builtins/builtins.hpp"

namespace fenceline::parse::clike {

/// Marked accesses and atomic operations.
extern const Library kernel_accesses;
/// Barriers, spinlocks and RCU.
extern const Library kernel_synchronization;

bool is_kernel_access(std::string_view name);
bool is_kernel_synchronization(std::string_view name);
/// Null if the kernel has no such type.
const Type* kernel_type(std::string_view name);

/// The arguments of a call, which C evaluates in no set order.
std::vector<Operand> argument_values(Context& context, const Call& call);
/// The integer or pointer that an argument points to.
Operand cell_at(Context& context, const Operand& pointer);

/// Notes whether the current unit, whose code is complete, may wait or end inside a read-side section.
void survey_sections(Context& context);

}  // namespace fenceline::parse::clike
