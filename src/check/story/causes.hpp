#pragma once

#include "check/story/story.hpp"

/// Sentences on why an execution can happen, which findings of several kinds share.
namespace fenceline::checks::story {

/// If reads pass the news of `earlier` on to `later`, but without ordering the two, says which of them fails
/// to synchronise. Returns whether that is so.
bool tell_missing_link(Story& story, StepId earlier, StepId later);

/// Tells of the wake-ups for no reason, and of the timeouts.
void tell_chances(Story& story);

/// Says which accesses take effect out of order, or else that none do.
void tell_reorderings(Story& story);

/// The steps with which a thread has taken the locks that it holds at a moment, oldest first.
std::vector<StepId> locks_held(const Story& story, Moment moment);

}  // namespace fenceline::checks::story
