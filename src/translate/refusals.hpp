#pragma once

#include <memory>

#include "translate/names.hpp"
#include "translate/thread_code.hpp"

/// What neither PTX, Vulkan nor a CPU's assembly can say. Each of these may throw `NotExpressible`.
namespace fenceline::columns {

/// Refuses a thread that is too long for `specialise`.
void check_length(const Program& program, const Body& body);

/// Refuses an access that C leaves unsequenced with another, since a column puts all its events in order.
/// With `may_order_loads`, relaxed loads of different locations are let through.
void check_sequence(const Program& program, const Body& body, const ThreadCode& code, std::size_t at,
                    bool may_order_loads);

/// The value that a compare-exchange with this condition compares with.
const Expr& expected_by(const Program& program, const Update& update, const Expr& condition, Span span);

/// Refuses a `Choose`, a `Wait`, a `Notify`, a `Lifetime`, or an `Assert` of what is not supported.
[[noreturn]] void refuse_operation(const Program& program, const Instruction& instruction);

/// Parses a translation of `program`.
std::shared_ptr<const Program> read_back(const Program& program, std::string text);

}  // namespace fenceline::columns
