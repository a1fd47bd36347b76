// The numbered conditions are those of README.md. The first three limit which writes can be withheld, and
// the last two get easier as more are. So it is enough to try the largest set that meets the first three.

#include "questions/reordering.hpp"

#include <algorithm>

#include "questions/endless.hpp"

namespace fenceline::questions {
namespace {

class Withholding {
 public:
  explicit Withholding(cat::Evaluator& evaluator)
      : execution_(evaluator.execution()),
        events_(execution_.events),
        ordered_(evaluator.value(evaluator.model().ordered_chain)),
        repeated_(repeated_events(execution_)),
        withheld_(events_.size()) {
    // A sleeper counts as if it woke now and then to look again.
    for (const Execution::Thread& thread : execution_.threads) {
      if (thread.fate == Fate::Asleep) repeated_[thread.end_event - 1] = true;
    }
    // Whether a write can sink depends on the later writes of its thread, so those come first.
    for (std::size_t id = events_.size(); id-- > 0;)
      withheld_[id] = precedes_a_wait(id) && is_free_to_sink(id) && !is_read_by_another_thread(id);
  }

  [[nodiscard]] std::vector<Denial> denials() const {
    // Condition 4.
    if (!can_repeat_for_ever(execution_, repeated_, withheld_)) return {};
    // Condition 5.
    std::vector<Denial> all;
    for (std::size_t read = 0; read < events_.size(); ++read) {
      if (!repeated_[read] || !events_[read].is_read()) continue;
      for_each_bit(execution_.coherence.row(*events_[read].source), [&](std::size_t write) {
        if (withheld_[write] && events_[write].thread != events_[read].thread)
          all.push_back({write, read, releases_lock(write, read)});
      });
    }
    return all;
  }

 private:
  [[nodiscard]] const Execution::Thread& thread_of(std::size_t event) const {
    return execution_.threads[events_[event].thread.value()];
  }

  /// In a real program: a wake-up is no store, and a call that waits has made its own stores by then.
  [[nodiscard]] bool is_part_of_the_wait(std::size_t write) const {
    const Execution::Event& event = events_[write];
    const Execution::Thread& thread = thread_of(write);
    return execution_.layout->objects[object_of(event.address)].role != Object::Role::Data ||
           (thread.first_repeated < thread.end_event &&
            events_[thread.first_repeated].origin->span == event.origin->span);
  }

  /// Condition 1.
  [[nodiscard]] bool precedes_a_wait(std::size_t write) const {
    const Execution::Event& event = events_[write];
    if (!event.is_write() || !event.thread || repeated_[write]) return false;
    if (execution_.layout->is_program && is_part_of_the_wait(write)) return false;
    if (!loops(thread_of(write).fate) && thread_of(write).fate != Fate::Asleep) return false;
    if (event.partner &&
        (events_[*event.partner].value == event.value || events_[*event.partner].wait_begins))
      return false;
    for (std::size_t later = write + 1; later < thread_of(write).end_event; ++later) {
      if (events_[later].wait_begins > write && execution_.same_location(write, later)) return false;
    }
    return true;
  }

  /// Condition 2. An RMW sinks whole or not at all.
  [[nodiscard]] bool is_free_to_sink(std::size_t write) const {
    for (std::size_t later = write + 1; later < events_.size(); ++later) {
      const bool stays = repeated_[later] || (events_[later].is_write() && !withheld_[later]);
      if (stays &&
          (ordered_.has(write, later) || ordered_.has(events_[write].partner.value_or(write), later)))
        return false;
    }
    return true;
  }

  /// Condition 3.
  [[nodiscard]] bool is_read_by_another_thread(std::size_t write) const {
    return std::ranges::any_of(events_, [&](const Execution::Event& read) {
      return read.source == write && read.thread != events_[write].thread;
    });
  }

  /// The writer holds a lock if it has got past the very line at which the waiter waits. It also does if it
  /// has taken the location that it now writes: by an RMW, or by waiting on it in turn with the waiter.
  [[nodiscard]] bool releases_lock(std::size_t write, std::size_t waiter) const {
    const bool takes_turns =
        std::ranges::any_of(thread_of(waiter).possible_writes, [&](const Execution::PossibleWrite& other) {
          return std::ranges::binary_search(other.addresses, events_[write].address);
        });
    for (std::size_t id = thread_of(write).first_event; id < write; ++id) {
      const Execution::Event& event = events_[id];
      if (event.origin->span == events_[write].origin->span) continue;
      const bool waits = event.wait_begins.has_value();
      if (waits && event.origin->span == events_[waiter].origin->span) return true;
      if ((event.partner || (waits && takes_turns)) && execution_.same_location(id, write)) return true;
    }
    return false;
  }

  const Execution& execution_;
  const std::vector<Execution::Event>& events_;
  const BitMatrix& ordered_;
  EventSet repeated_;
  EventSet withheld_;
};

}  // namespace

std::vector<Denial> denials_in(cat::Evaluator& evaluator) {
  const Execution& execution = evaluator.execution();
  if (execution.has_fate(Fate::Bound) || execution.has_fate(Fate::Preempted) ||
      execution.has_fate(Fate::Parked) || execution.has_fate(Fate::Quit))
    return {};
  std::vector<Denial> all = Withholding(evaluator).denials();
  // Of those between two threads, one that releases a lock tells the most.
  std::stable_partition(all.begin(), all.end(), [](const Denial& denial) { return denial.releases_lock; });
  const auto threads_of = [&](const Denial& denial) {
    return std::pair(execution.events[denial.write].thread, execution.events[denial.read].thread);
  };
  std::vector<Denial> chosen;
  for (const Denial& denial : all) {
    if (std::ranges::find(chosen, threads_of(denial), threads_of) == chosen.end()) chosen.push_back(denial);
  }
  std::ranges::stable_sort(chosen, {}, &Denial::write);
  return chosen;
}

}  // namespace fenceline::questions
