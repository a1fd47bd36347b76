#pragma once

#include <fenceline/check.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <stop_token>

#include "watchdog.hpp"

namespace fenceline::command {

/// The part of a job that must happen in input order: printing, and counting.
using Delivery = std::function<void()>;

struct Batch {
  std::size_t count = 0;
  /// 0 means one for each core.
  unsigned threads = 0;
  /// No job starts after a stop request.
  std::stop_source stop;
  /// Does the job with that index, whose time counts from the given moment. It must not throw.
  std::function<Delivery(std::size_t, Clock::time_point)> job;

  /// When the time of the first job began.
  Clock::time_point launch;
  /// A job that takes longer is left to run by itself, and `overdue` gives its delivery.
  std::optional<Seconds> patience;
  std::function<Delivery(std::size_t)> overdue;
};

/// Runs the jobs on threads, and their deliveries one at a time and in order, each as soon as it can. Workers
/// run only a bounded way ahead, so memory does not grow with the count. If a delivery throws, that requests
/// a stop and is thrown again here. Threads may still be running afterwards, so whatever the jobs use must
/// last until the process ends.
void run_batch(Batch batch);

}  // namespace fenceline::command
