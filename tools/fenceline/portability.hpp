#pragma once

#include <fenceline/report.hpp>

#include "session.hpp"

namespace fenceline::command {

/// `compare --portability`.
[[noreturn]] void run_portability(Session& session, const TableOptions& style);

/// The status under `--exit-code`.
Status difference_status(Agreement agreement);

}  // namespace fenceline::command
