#include "support/watcher.hpp"

namespace fenceline {

Watcher::Watcher(std::function<void()> interrupt)
    : interrupt_(std::move(interrupt)),
      thread_(start_thread<std::jthread>([this](const std::stop_token& stop) { run(stop); })) {}

void Watcher::during(const std::function<void()>& job, const Deadline& deadline) {
  watch(&deadline);
  try {
    job();
  } catch (...) {
    watch(nullptr);
    throw;
  }
  watch(nullptr);
}

void Watcher::watch(const Deadline* deadline) {
  const std::scoped_lock lock(mutex_);
  watched_ = deadline;
  if (sleeps_ && deadline != nullptr) wake_.notify_one();
}

void Watcher::give_up() {
  const std::scoped_lock lock(mutex_);
  has_given_up_ = true;
  wake_.notify_one();
}

void Watcher::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    sleeps_ = true;
    wake_.wait(lock, stop, [&] { return watched_ != nullptr || has_given_up_; });
    sleeps_ = false;
    wake_.wait_for(lock, stop, time_between_looks, [] { return false; });
    if (has_given_up_ || (watched_ != nullptr && watched_->passed())) interrupt_();
  }
}

}  // namespace fenceline
