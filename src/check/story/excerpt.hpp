#pragma once

#include "check/story/story.hpp"

namespace fenceline::checks::story {

/// What the sentences of a finding speak of.
struct Topics {
  std::vector<StepId> shown;
  std::vector<StepId> culprits;
  /// Between steps.
  std::vector<Witness::Edge> edges;
  /// In a finding of another kind, the execution may end while threads wait, but not for ever.
  bool are_waits = false;
};

/// A witness of those steps, and of the nearest that have led to them: about a dozen in all.
Witness excerpt(const Story& story, const Topics& topics, SourceLines& source);

}  // namespace fenceline::checks::story
