#pragma once

#include <fenceline/portability.hpp>

/// Which promises are enough for a test, by the answers of a `Portability`.
namespace fenceline {

/// Whether `strong` promises progress wherever `weak` does.
bool promises_as_much(Scheduler strong, Scheduler weak);

/// Works out `weakest`, `weakest_is_proved` and `fails_as_assumed`. `hangs` must have a row for each
/// combination of its schedulers and its ways to run lanes, and those must include what is assumed.
void weigh_promises(Portability& portability);

}  // namespace fenceline
