#pragma once

#include <memory>

#include "translate/names.hpp"
#include "translate/thread_code.hpp"

/// What no kind of columns can say. Each of these may throw `NotExpressible`.
namespace fenceline::columns {

void check_length(const Program& program, const Body& body);

/// A column orders all its events. That may do for relaxed loads of different locations.
void check_sequence(const Program& program, const Body& body, const ThreadCode& code, std::size_t at,
                    bool may_order_loads);

/// The value that a compare-exchange with this condition compares with.
const Expr& expected_by(const Program& program, const Update& update, const Expr& condition, Span span);

/// For a choice, a wait, a notification, a life, or an assertion of what is not supported.
[[noreturn]] void refuse_operation(const Program& program, const Instruction& instruction);

/// Parses a translation of `program`.
std::shared_ptr<const Program> read_back(const Program& program, std::string text);

}  // namespace fenceline::columns
