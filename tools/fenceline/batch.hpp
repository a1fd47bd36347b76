#pragma once

#include <fenceline/check.hpp>

#include <cstddef>
#include <functional>
#include <stop_token>

namespace fenceline::command {

/// The part of a job that must happen in input order: printing, and counting.
using Delivery = std::function<void()>;
/// Does the job with that index, and must not throw.
using Job = std::function<Delivery(std::size_t, Checker&)>;

/// Runs `count` jobs on `threads` threads (0 means one for each core), and their deliveries one at a time and
/// in order, each as soon as it can. Workers run only a bounded way ahead, so memory does not grow with
/// `count`. No job starts after a stop request. If a delivery throws, that requests a stop and is thrown
/// again here.
void run_batch(std::size_t count, unsigned threads, std::stop_source stop, const Job& job);

}  // namespace fenceline::command
