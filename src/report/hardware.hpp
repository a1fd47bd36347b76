#pragma once

#include <fenceline/result.hpp>

#include <string>
#include <vector>

#include "report/answers.hpp"
#include "report/table.hpp"

/// What every report says of schedulers, lockstep and subgroup sizes.
namespace fenceline::report {

/// Whether there is more to say than that the scheduler is fair.
bool depends_on_hardware(const Result& result);

/// The verdict on `hang` with what it assumes, and then the verdicts on other hardware. Empty if not asked.
std::vector<Row> hang_rows(const Result& result);
/// The row that gives the subgroup sizes, if there is one.
std::vector<Row> size_rows(const Result& result);
/// `hang_rows` and then `size_rows`. Empty unless the result depends on hardware.
std::vector<Row> hardware_rows(const Result& result);

/// The answers to `hang` on hardware that was not assumed, one for each entry of `hangs_elsewhere`.
std::vector<Answer> hardware_answers(const Result& result);

/// The assumed hardware in one line: "the scheduler obe; lanes in lockstep or not; subgroups of 4, 8".
std::string assumed_hardware_text(const Result& result);

}  // namespace fenceline::report
