#pragma once

#include "grid/run/state.hpp"

namespace fenceline::grid {

/// What a witness is to show.
struct Goal {
  const Suspicion* suspicion = nullptr;
  /// If it is about the run as a whole: the fate of each thread; and the value of each that the test
  /// observes.
  std::vector<Fate> fates;
  std::vector<Value> observed;
  /// For each thread whose fate is `Cycle`: its first event that is repeated.
  std::map<Index, Index> cycles;

  [[nodiscard]] bool is_whole() const { return !fates.empty(); }
};

/// The part of a run that a goal rests on. It is an execution by itself, and is small enough for a model to
/// judge.
///
/// It has the causes of the goal. It leaves out threads that only meet as another does; and the oldest
/// events, as far as the run is an interleaving.
class Slice {
 public:
  Slice(const Subject& subject, const State& state, const Goal& goal);

  struct Part {
    Index thread = none;
    /// In program order.
    std::vector<Index> events;
    /// How many threads it stands for, besides itself.
    std::size_t twins = 0;
    /// If it is blocked: the threads that it waits for.
    std::vector<Index> awaited;
  };
  /// By thread.
  std::vector<Part> parts;
  [[nodiscard]] std::size_t events() const;

  /// The event that an access of the suspicion is, if the slice has that.
  [[nodiscard]] Index event_of(const Side& side) const;
  /// What the first access of a race reads, if it is a read that is no event yet.
  [[nodiscard]] Index source_of_rival() const;
  /// Passes over the writes of idle iterations that it does not have.
  [[nodiscard]] Index real_source(Index write) const;

 private:
  [[nodiscard]] bool counts(const Event& event) const;
  void add_suspicion(const Suspicion& suspicion);
  void add_stuck_threads();
  void add_root(Index thread, Index end);
  [[nodiscard]] std::vector<Index> awaited_by(Index thread) const;
  void extend(Index thread, Index end);
  void extend_to(Index event);
  void close();
  void drop_bystanders();
  void drop_oldest();

  const Subject& subject_;
  const State& state_;
  const Log& log_;
  const Goal& goal_;
  /// The idle iterations that count all the same; and the tick up to which the others were not known to be
  /// idle.
  std::set<Index> idle_iterations_;
  Index last_tick_ = none;
  /// No event before this may be dropped.
  Index first_needed_ = none;
  /// By thread: how many of its events it has, and how many of those have been followed back.
  std::map<Index, std::pair<Index, Index>> ends_;
  std::vector<Index> todo_;
  std::set<Index> meetings_;
  std::map<Index, std::size_t> roots_;
};

}  // namespace fenceline::grid
