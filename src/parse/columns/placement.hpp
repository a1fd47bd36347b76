#pragma once

#include "program/program.hpp"
#include "support/lexer.hpp"

namespace fenceline::parse {

/// Reads the row `P0@cta 0,gpu 0 | P1@... ;` into the program's threads, each with an empty body.
void read_thread_row(Tokens& tokens, Program& program);

/// Adds a thread with a body of its own. `span` is where the error goes if there are too many.
void add_thread(Program& program, const Placement& placement, Span span);

}  // namespace fenceline::parse
