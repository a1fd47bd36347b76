#pragma once

#include "grid/run/plan.hpp"
#include "grid/witness/slice.hpp"

namespace fenceline::grid {

/// A slice as an execution. Its coherence and its fence order are left to `Orders`.
class Witness {
 public:
  Witness(const Subject& subject, const State& state, const Notes& notes, const Goal& goal,
          const Slice& slice);

  /// Adds an `sdep` edge wherever the code has a dependency, even if a compiler could remove that.
  void add_dependencies();

  /// A copy passes on nothing that its thread has done, but a model's order is transitive. So for a race,
  /// this takes out the edges that start copies, but for that of the later access. Returns whether there was
  /// one.
  bool detach_copies();

  Execution execution;
  /// For each event: its place in the log, if it has one; and its time.
  std::vector<Index> ids;
  std::vector<Index> ticks;
  /// The two accesses of a race.
  std::array<std::size_t, 2> racers{};

  struct Location {
    Index cell = none;
    Address address = 0;
    std::size_t size = 0;
    Word initial;
    /// The first is the initial one.
    std::vector<std::size_t> writes;
  };
  std::vector<Location> locations;

 private:
  /// What the execution points to.
  struct Storage {
    TestLayout layout{.is_program = true};
    std::vector<Object> objects;
    std::deque<Origin> origins;
    std::deque<std::string> texts;
  };

  void add_thread(const Slice::Part& part);
  void describe_stop(const Slice::Part& part);
  std::size_t add(Execution::Event::Kind kind, Label label, const Spot* spot);
  void add_logged(Index id);
  void add_racers_at(Index thread, Index index);
  void add_racer(const Side& side, bool is_later);
  void add_handover(std::vector<std::pair<Index, std::size_t>>& list, Index task);
  std::size_t location_of(Index cell, Address address, std::size_t size, Word initial);
  void link_accesses();
  void link_barriers();
  void link_tasks();
  void add_dependencies_through_barriers();
  void add_failure(const Suspicion& suspicion);
  void mark_waits();
  [[nodiscard]] std::size_t next_event(const Spot& spot) const;

  // words.cpp
  void lay_out_program();
  const Origin* origin_of(const Spot& spot);
  std::string_view keep(std::string text) { return storage_->texts.emplace_back(std::move(text)); }
  [[nodiscard]] std::string name_of_thread(Index thread) const;
  [[nodiscard]] std::string name_of_task(Index task) const;
  [[nodiscard]] std::string deed_of(const Event& event) const;

  const Subject& subject_;
  const State& state_;
  const Log& log_;
  const Notes& notes_;
  const Goal& goal_;
  const Slice& slice_;
  std::shared_ptr<Storage> storage_ = std::make_shared<Storage>();
  std::map<Index, ThreadId> threads_;
  std::unordered_map<Index, std::size_t> events_;
  /// For each event: its location; its source in the log; and how many events its thread had before it.
  std::vector<std::size_t> locations_of_;
  std::vector<Index> sources_;
  std::vector<Index> indices_;
  /// The events that stand for the start of a thread of some task, and for its end.
  std::vector<std::pair<Index, std::size_t>> starts_;
  std::vector<std::pair<Index, std::size_t>> ends_;
  std::array<bool, 2> has_racer_{};
};

/// The place in a program's source that the user is likely to know, of those in a call stack.
machine::PlaceId own_place(const Image& image, const std::vector<machine::PlaceId>& stack);

}  // namespace fenceline::grid
