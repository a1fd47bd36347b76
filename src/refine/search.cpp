// Shares the shapes of contexts between threads, a batch at a time. A batch is read in its order, so the
// first difference is the same for any number of threads.

#include "refine/search.hpp"

#include <atomic>
#include <exception>
#include <thread>

#include "support/deadline.hpp"

namespace fenceline::refine {
namespace {

constexpr std::size_t shapes_for_a_thread = 256;

class Batches {
 public:
  Batches(const Pair& pair, const Alphabet& alphabet, const Options& options)
      : pair_(pair), alphabet_(alphabet), options_(options), engines_(std::max(options.threads, 1U)) {
    options_.threads = 1;
    options_.progress = nullptr;
  }

  Outcome run(int accesses) {
    bool goes_on = true;
    for_each_shape(alphabet_, accesses, [&](Context shape) {
      jobs_.push_back({std::move(shape)});
      if (jobs_.size() == shapes_for_a_thread * engines_.size()) goes_on = run_batch();
      return goes_on;
    });
    if (goes_on) run_batch();
    return std::move(all_);
  }

 private:
  struct Job {
    Context shape;
    Outcome outcome;
    std::optional<Interrupted> interruption;
    std::exception_ptr error;
  };

  /// Returns whether the search goes on.
  bool run_batch() {
    next_ = 0;
    is_over_ = false;
    {
      std::vector<std::jthread> helpers;
      for (std::size_t i = 1; i < std::min(engines_.size(), jobs_.size()); ++i)
        helpers.emplace_back([this, i] { work(engines_[i]); });
      work(engines_[0]);
    }
    for (Job& job : jobs_) {
      if (job.error) std::rethrow_exception(job.error);
      all_.contexts += job.outcome.contexts;
      all_.difference = std::move(job.outcome.difference);
      if (all_.difference) return false;
      if (job.interruption) job.outcome.doubts = {job.interruption->reason};
      for (std::string& doubt : job.outcome.doubts) {
        if (std::ranges::count(all_.doubts, doubt) == 0) all_.doubts.push_back(std::move(doubt));
      }
    }
    jobs_.clear();
    return !is_over_;
  }

  /// A job that has been taken is finished, so all that come before a difference are.
  void work(Engines& engines) {
    const Deadline deadline(options_);
    while (!is_over_) {
      const std::size_t index = next_++;
      if (index >= jobs_.size()) return;
      Job& job = jobs_[index];
      try {
        job.interruption = interruption_of([&] {
          deadline.poll();
          job.outcome = search_strengths(pair_, alphabet_, job.shape, options_, engines);
        });
      } catch (const InternalError&) {
        job.error = std::current_exception();
      } catch (const Error& error) {
        job.outcome.doubts = {"some context cannot be checked: " + error.message()};
      } catch (...) {
        job.error = std::current_exception();
      }
      if (job.error || job.interruption || job.outcome.difference) is_over_ = true;
    }
  }

  const Pair& pair_;
  const Alphabet& alphabet_;
  Options options_;
  std::vector<Engines> engines_;
  std::vector<Job> jobs_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<bool> is_over_ = false;
  Outcome all_;
};

}  // namespace

Outcome search_contexts(const Pair& pair, const Alphabet& alphabet, int accesses, const Options& options) {
  return Batches(pair, alphabet, options).run(accesses);
}

}  // namespace fenceline::refine
