#pragma once

#include <fenceline/result.hpp>

namespace fenceline::checks {

/// What is true of some hardware, given what is true of each of two kinds: yes, or else unknown, or else no.
Verdict on_either(Verdict first, Verdict second);

/// Makes `all` cover the hardware of `more` too. Both must answer the same questions about the same test.
/// A question keeps its first finding.
void merge_results(Result& all, Result more, std::size_t max_states);

/// The same for a result that answers only `hang`.
void merge_hang(Result& all, Result more);

}  // namespace fenceline::checks
