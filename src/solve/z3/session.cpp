#include "solve/z3/session.hpp"

#include <algorithm>
#include <fenceline/error.hpp>
#include <utility>

namespace fenceline::solve {
namespace {

void throw_error(Z3_context context, Z3_error_code code) {
  if (code == Z3_MEMOUT_FAIL) throw std::bad_alloc();
  throw InternalError(std::string("Z3: ") + Z3_get_error_msg(context, code));
}

}  // namespace

std::shared_ptr<Session> Workspace::session(const Deadline& deadline) {
  const std::shared_ptr<const void> budget = deadline.budget_identity();
  if (budget && std::exchange(budget_, budget) != budget) budgeted_.reset();
  std::shared_ptr<Session>& session = budget ? budgeted_ : shared_;
  if (session) return session;
  // Z3's C++ interface crashes if it lacks the memory for a context, so this throws first.
  constexpr std::size_t room_for_a_context = 40 << 20;
  void* volatile const room = ::operator new(room_for_a_context);
  ::operator delete(room);
  // Tidying each of its models can take Z3 longer than finding it. Only the whole process can turn that off.
  static std::once_flag once;
  std::call_once(once, [] { z3::set_param("model.compact", false); });
  session = std::make_shared<Session>(*this);
  return session;
}

void Workspace::discard(const Session& session) {
  if (shared_.get() == &session) shared_.reset();
  if (budgeted_.get() == &session) budgeted_.reset();
}

Session::Session(Workspace& workspace) : workspace_(workspace) {
  Z3_set_error_handler(context_, throw_error);
}

void Session::abandon() {
  workspace_.discard(*this);
  abandoned_ = true;
  watcher_.give_up();
}

void Session::require_usable(const Deadline& deadline) const {
  if (abandoned_) throw deadline.interruption().value_or(Interrupted::out_of_memory());
}

std::future<void> Session::start(std::function<void()> job) {
  std::promise<void> promise;
  std::future<void> result = promise.get_future();
  start_thread<std::thread>([self = shared_from_this(), job = std::move(job),
                             promise = std::move(promise)]() mutable {
    const std::scoped_lock turn(self->turn_);
    try {
      // The job, with all that it owns, is gone before the caller hears of it.
      std::exchange(job, nullptr)();
      promise.set_value();
    } catch (...) {
      promise.set_exception(std::current_exception());
    }
  }).detach();
  return result;
}

void Session::run(std::function<void()> job, Size size, const Deadline& deadline) {
  try {
    if (size == Size::Small) {
      watcher_.during(job, deadline);
    } else {
      std::future<void> result = start(std::move(job));
      // When memory runs out, the job is interrupted but still waited for, since the next test needs that
      // memory. Only a timeout ends the wait.
      while (result.wait_for(Watcher::time_between_looks) != std::future_status::ready) {
        if (deadline.passed()) abandon();
        if (deadline.time_is_up()) deadline.poll();
      }
      result.get();
    }
    deadline.poll();
  } catch (...) {
    // A context that was interrupted, or that ran out of memory, is in no state to go on.
    abandon();
    deadline.poll();
    throw;
  }
}

void Session::release(std::shared_ptr<void> objects, Size size, const Deadline& deadline) noexcept {
  if (size == Size::Small && !abandoned_) return;
  std::future<void> done;
  std::shared_ptr<std::shared_ptr<void>> parcel;
  const auto failure = interruption_of([&] {
    parcel = std::make_shared<std::shared_ptr<void>>(std::move(objects));
    done = start([parcel] { parcel->reset(); });
  });
  if (failure) {
    // There is no memory even for a thread.
    const std::scoped_lock turn(turn_);
    parcel.reset();
    return objects.reset();
  }
  while (done.wait_for(Watcher::time_between_looks) != std::future_status::ready) {
    if (deadline.time_is_up()) return abandon();
  }
}

void Session::limit_steps(std::optional<std::uint64_t> steps) {
  if (!std::exchange(steps_are_limited_, steps.has_value()) && !steps) return;
  context_.set("rlimit", std::to_string(std::min<std::uint64_t>(steps.value_or(0), INT32_MAX)).c_str());
}

std::uint64_t Session::steps_taken(const z3::solver& solver) {
  const z3::stats statistics = solver.statistics();
  for (unsigned i = 0; i < statistics.size(); ++i) {
    if (statistics.key(i) != "rlimit count") continue;
    // Some versions give only the low 32 bits.
    const auto count = static_cast<std::uint32_t>(
        statistics.is_uint(i) ? statistics.uint_value(i)
                              : static_cast<std::uint64_t>(statistics.double_value(i)));
    return count - std::exchange(steps_, count);
  }
  return 0;
}

}  // namespace fenceline::solve
