#include "batch.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

namespace fenceline::command {
namespace {

/// How many finished jobs may wait behind a slow one, for each thread.
constexpr std::size_t lookahead = 256;

class Workers : public std::enable_shared_from_this<Workers> {
 public:
  Workers(Batch batch, std::size_t window) : batch_(std::move(batch)), window_(window) {}

  void start_worker() {
    std::thread([self = shared_from_this()] { self->work(); }).detach();
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      room_.wait(lock, [&] { return pending_.size() < window_; });
      if (!has_next()) break;
      const std::size_t index = delivered_ + pending_.size();
      const Clock::time_point started = batch_.count == 1 ? batch_.launch : Clock::now();
      pending_.emplace_back();
      std::atomic<bool> is_done = false;
      running_[index] = {started, &is_done};
      lock.unlock();
      Delivery delivery = batch_.job(index, started);
      is_done = true;
      lock.lock();
      // If the job was overdue, it has already been delivered, and a new worker has replaced this one.
      if (!running_.contains(index)) break;
      finish_job(index, std::move(delivery));
    }
    done_.notify_all();
  }

  /// Waits until each job that has started is delivered, and no other will start.
  void supervise() {
    constexpr std::chrono::milliseconds tick(20);
    std::unique_lock lock(mutex_);
    while (!pending_.empty() || has_next()) {
      done_.wait_for(lock, tick);
      while (const std::optional<std::size_t> index = overdue_job()) {
        finish_job(*index, batch_.overdue(*index));
        if (has_next()) start_worker();
      }
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Running {
    Clock::time_point started;
    /// Set without the lock. A finished job that waits for the lock behind a slow delivery is not overdue.
    const std::atomic<bool>* is_done = nullptr;
  };

  [[nodiscard]] bool has_next() const {
    return delivered_ + pending_.size() < batch_.count && !batch_.stop.stop_requested();
  }

  [[nodiscard]] std::optional<std::size_t> overdue_job() const {
    for (const auto& [index, job] : running_) {
      if (batch_.patience && !*job.is_done && Clock::now() - job.started > *batch_.patience) return index;
    }
    return std::nullopt;
  }

  void finish_job(std::size_t index, Delivery delivery) {
    running_.erase(index);
    pending_[index - delivered_] = std::move(delivery);
    for (; !pending_.empty() && pending_.front(); pending_.pop_front(), ++delivered_) {
      try {
        if (!failure_) pending_.front()();
      } catch (...) {
        failure_ = std::current_exception();
        batch_.stop.request_stop();
      }
    }
    room_.notify_all();
  }

  Batch batch_;
  std::size_t window_;

  std::mutex mutex_;
  std::condition_variable room_;
  std::condition_variable done_;
  std::size_t delivered_ = 0;
  /// One entry for each job that has started and is not delivered; empty while it runs.
  std::deque<Delivery> pending_;
  /// By the index of the job.
  std::map<std::size_t, Running> running_;
  std::exception_ptr failure_;
};

}  // namespace

void run_batch(Batch batch) {
  if (batch.count == 0) return;
  if (batch.threads == 0 && batch.count > 1) batch.threads = std::thread::hardware_concurrency();
  const std::size_t count = std::clamp<std::size_t>(batch.threads, 1, batch.count);
  // This thread works too, unless it must watch the clock.
  const bool works = !batch.patience;
  const auto workers = std::make_shared<Workers>(std::move(batch), count * lookahead);
  for (std::size_t started = works ? 1 : 0; started < count; ++started) workers->start_worker();
  if (works) workers->work();
  workers->supervise();
}

}  // namespace fenceline::command
