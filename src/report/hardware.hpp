#pragma once

#include <fenceline/result.hpp>

#include <string>
#include <vector>

#include "report/table.hpp"

/// What every report says of schedulers, lockstep and subgroup sizes.
namespace fenceline::report {

/// Whether there is more to say than that the scheduler is fair.
bool depends_on_hardware(const Result& result);

/// The verdict on `hang` with what it assumes, and then the verdicts on other hardware. Empty if not asked.
std::vector<Row> hang_rows(const Result& result);
/// The row that gives the subgroup sizes, if there is one.
std::vector<Row> size_rows(const Result& result);
/// Both of those, if the result depends on hardware.
std::vector<Row> hardware_rows(const Result& result);

/// The same in a sentence: "the scheduler obe, lanes in lockstep or not, and subgroups of ...".
std::string assumed_hardware_text(const Result& result);

/// The answer to `hang` on each other kind of hardware, with a label such as "hang under hsa".
std::vector<std::pair<std::string, Verdict>> hangs_elsewhere(const ProgressNeeds& needs);

}  // namespace fenceline::report
