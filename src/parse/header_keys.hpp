#pragma once

#include "program/program.hpp"

namespace fenceline::parse {

/// Whether `key` is one of ours, or seems to be meant as one. Any other is for another tool, such as herd's
/// `Cycle` and `Prefetch`.
bool is_about_hardware(std::string_view key);

/// Adds what such a line says to `assumptions`. Throws `Error` for a key or value that is not known, and for
/// a key that is given twice.
void read_assumption(const Source& source, Span key, Span value, Assumptions& assumptions);

}  // namespace fenceline::parse
