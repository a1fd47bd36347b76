#pragma once

#include "check/story/story.hpp"

/// What only a finding on a GPU has to say.
namespace fenceline::checks::story {

inline bool is_on_gpu(const Execution& execution) { return !execution.layout->workgroup_noun.empty(); }

/// Why two accesses race, if that lies in them and not in what is between them. Returns whether it has said
/// so.
bool tell_fault_of_accesses(Story& story, std::size_t first, std::size_t second);
/// What would order two accesses, between which their threads do not hear from each other.
std::string what_would_order(const Story& story, std::size_t first_access, std::size_t second_access);
/// Why a release and an acquire with these events between two threads do not order an access.
std::string why_not_synchronised(const Story& story, std::size_t write, std::size_t read);

/// Which fences an atomic write and the atomic read that sees it lack, given which of the two has its order.
void tell_missing_fences(Story& story, std::size_t write, std::size_t read, bool releases, bool acquires);
/// How many other threads do as this one does.
void tell_twins(Story& story, ThreadId thread);
/// Of a thread that is blocked, parked, or not scheduled.
void tell_held_thread(Story& story, ThreadId thread);

}  // namespace fenceline::checks::story
