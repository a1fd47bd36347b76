#pragma once

// The mutexes of C++, C and POSIX. Each is a spin lock on one cell. Which of them a thread holds is in its
// registers, so telling misuse needs no access that the program does not make.

#include "parse/clike/translate/calls.hpp"

namespace fenceline::parse::clike {

/// Gives its first state to a mutex with no initialiser. A local mutex of C or POSIX starts as destroyed, so
/// it cannot be used until its `init`.
void start_mutex(Context& context, const Operand& mutex);
void lock_mutex(Context& context, const Operand& mutex, Span span);
void unlock_mutex(Context& context, const Operand& mutex, Span span);
/// Gives whether it succeeded. If `may_fail`, it may fail for no reason, but not for ever.
Operand try_lock_mutex(Context& context, const Operand& mutex, bool may_fail, Span span);
/// Waits until the mutex is free, without taking it.
void watch_mutex(Context& context, const Operand& mutex, Span span);

/// `pthread_mutex_lock`, `mtx_lock` and their kin.
std::optional<Operand> call_mutex_function(Context& context, const Call& call);
/// `EBUSY`, `thrd_success` and the like.
std::optional<Operand> mutex_constant(std::string_view name, Span span);

/// Asserts that the thread holds no `std::mutex`. To be called at its end.
void check_all_unlocked(Context& context);
/// Adds every mutex to the survey, once every object exists.
void survey_mutexes(Context& context);

}  // namespace fenceline::parse::clike
