#include "batch.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace fenceline::command {
namespace {

/// How many finished jobs may wait behind a slow one, for each thread.
constexpr std::size_t lookahead = 256;

class Batch {
 public:
  Batch(std::size_t count, std::size_t window, std::stop_source stop, const Job& job)
      : count_(count), window_(window), stop_(std::move(stop)), job_(job) {}

  void work() {
    Checker checker;
    std::unique_lock lock(mutex_);
    while (true) {
      room_.wait(lock, [&] { return pending_.size() < window_; });
      const std::size_t index = delivered_ + pending_.size();
      if (index == count_ || stop_.stop_requested()) return;
      pending_.emplace_back();
      lock.unlock();
      Delivery delivery = job_(index, checker);
      lock.lock();
      pending_[index - delivered_] = std::move(delivery);
      deliver();
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void deliver() {
    for (; !pending_.empty() && pending_.front(); pending_.pop_front(), ++delivered_) {
      try {
        if (!failure_) pending_.front()();
      } catch (...) {
        failure_ = std::current_exception();
        stop_.request_stop();
      }
    }
    room_.notify_all();
  }

  std::size_t count_;
  std::size_t window_;
  std::stop_source stop_;
  const Job& job_;

  std::mutex mutex_;
  std::condition_variable room_;
  std::size_t delivered_ = 0;
  /// One entry for each job that has started and is not delivered; empty while it runs.
  std::deque<Delivery> pending_;
  std::exception_ptr failure_;
};

}  // namespace

void run_batch(std::size_t count, unsigned threads, std::stop_source stop, const Job& job) {
  if (count == 0) return;
  if (threads == 0 && count > 1) threads = std::thread::hardware_concurrency();
  const std::size_t workers = std::clamp<std::size_t>(threads, 1, count);
  Batch batch(count, workers * lookahead, std::move(stop), job);
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < workers) helpers.emplace_back([&] { batch.work(); });
    batch.work();
  }
  batch.rethrow();
}

}  // namespace fenceline::command
