#pragma once

#include <fenceline/compare.hpp>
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

struct Assumption {
  /// The columns that it is made for, with commas between them. Empty means all.
  std::string columns;
  /// As `assumed_hardware_text` gives it.
  std::string hardware;

  friend auto operator<=>(const Assumption&, const Assumption&) = default;
};

/// Each kind of hardware that some column assumes. Empty if no column depends on hardware.
std::vector<Assumption> assumptions_of(const Comparison& comparison);

}  // namespace fenceline::report
