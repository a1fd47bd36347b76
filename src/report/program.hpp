#pragma once

#include <fenceline/result.hpp>

#include <string>
#include <vector>

#include "report/table.hpp"

/// What a finding of a real program has beyond its sentences.
namespace fenceline::report {

/// Relative to the current folder, if the file is in that.
std::string nearby_path(const std::string& file);

/// Whether the witness is of a real program, and so has its events in the order of time.
bool is_of_program(const Witness& witness);

/// Whether the witness turns on a reordering, or on atomic accesses that do not synchronise.
bool orders_may_help(const Finding& finding);

/// "thread 1 (producer)".
std::string thread_title(const Witness::Thread& thread);

/// "queue.hpp:41", or "queue.hpp:41 via test.cpp:12" in a library's header.
std::string program_place(const Witness::Event& event);

/// Each place with its source line and its call stack, in rows of one cell.
std::vector<Row> place_rows(const std::vector<Finding::Place>& places);

/// The events one after the other, as they happen.
std::vector<Row> timeline_rows(const Witness& witness);

}  // namespace fenceline::report
