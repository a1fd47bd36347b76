#pragma once

#include <z3++.h>

#include <atomic>
#include <functional>
#include <future>
#include <mutex>

#include "solve/workspace.hpp"
#include "support/watcher.hpp"

namespace fenceline::solve {

/// A Z3 context, and the means to stop waiting for it.
///
/// Z3 looks for an interrupt only now and then, and never while it frees memory. So a job on a large formula
/// runs on a thread of its own. When time is up the session is abandoned: the caller goes on at once, and
/// that thread winds down by itself.
class Session : public std::enable_shared_from_this<Session> {
 public:
  enum class Size : std::uint8_t { Small, Large };

  explicit Session(Workspace& workspace);

  /// Its errors are thrown as `std::bad_alloc` or `InternalError`.
  z3::context& context() { return context_; }
  [[nodiscard]] bool is_abandoned() const { return abandoned_; }
  /// Throws `Interrupted` if the session is abandoned, since another thread may then be using the context.
  void require_usable(const Deadline& deadline) const;

  /// Runs a job that owns all that it uses. Throws what the job throws, or `Interrupted`.
  void run(std::function<void()> job, Size size, const Deadline& deadline);
  /// Destroys objects of the context.
  void release(std::shared_ptr<void> objects, Size size, const Deadline& deadline) noexcept;

  /// Limits the steps of the next search, or lifts the limit.
  void limit_steps(std::optional<std::uint64_t> steps);
  /// The steps that Z3 has counted since the last call.
  std::uint64_t steps_taken(const z3::solver& solver);

 private:
  std::future<void> start(std::function<void()> job);
  void abandon();

  Workspace& workspace_;
  z3::context context_;
  /// Held by a thread that runs a job.
  std::mutex turn_;
  std::atomic<bool> abandoned_ = false;
  bool steps_are_limited_ = false;
  std::uint32_t steps_ = 0;

  /// Interrupts a job on the caller's own thread, and any job of an abandoned session.
  Watcher watcher_{[this] { context_.interrupt(); }};
};

}  // namespace fenceline::solve
