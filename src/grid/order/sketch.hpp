#pragma once

#include "grid/run/state.hpp"
#include "support/hash.hpp"

namespace fenceline::grid {

/// What a model says of two accesses to one location.
struct Relation {
  bool races = true;
  /// The second cannot come before the first in coherence.
  bool is_kept = false;

  [[nodiscard]] bool is_settled() const { return is_kept && !races; }
};

/// A few events of a run, with no names: two accesses, and a path that may order them.
///
/// A model is closed under the removal of events. So what it forbids of a sketch, it forbids of any execution
/// that has the sketch in it; and accesses that a sketch orders do not race. Sketches of different runs and
/// threads are mostly alike, so the model is asked about each only once.
class Sketch {
 public:
  /// All numbers count from 1 in the order of first use, and 0 is for none.
  struct Entry {
    std::uint16_t thread = 0;
    Label label = no_label;
    std::uint16_t location = 0;
    std::uint16_t source = 0;
    std::uint16_t partner = 0;
    std::uint16_t arrives_at = 0;
    std::uint16_t awaits = 0;
    /// A write follows in coherence those of its location that have a lower one.
    std::uint16_t rank = 0;

    friend bool operator==(const Entry&, const Entry&) = default;
  };
  /// The subgroup, workgroup, cluster, queue family and device of a thread.
  using Place = std::array<std::uint16_t, 5>;

  /// The two accesses are the first and the last, and only they have the location 1. Each thread's come in
  /// program order.
  std::vector<Entry> entries;
  std::vector<Place> places;

  friend bool operator==(const Sketch&, const Sketch&) = default;
};

/// Puts sketches to a model.
class Oracle {
 public:
  explicit Oracle(const Subject& subject) : subject_(subject) {}

  Relation relation(const Sketch& sketch);
  /// Whether accesses with these labels can race, if nothing orders them. `widest` is the narrowest group
  /// that is sure to have both threads.
  bool may_race(Label first, Label second, Scope widest);
  /// Whether program order alone keeps two such accesses to one location in order, with no race.
  bool is_kept_in_a_thread(Label first, Label second);
  /// Whether `ordered` has the first and the last of some events of one thread, which are at two locations.
  /// Only a scope of the whole system is taken to cover all threads, if there may be `several_devices`.
  bool keeps_order(const std::vector<Label>& labels, bool several_devices);

 private:
  struct Hash {
    std::size_t operator()(const Sketch& sketch) const;
  };
  struct Drawing;

  const Subject& subject_;
  std::unordered_map<Sketch, Relation, Hash> relations_;
  /// By scope and labels: 0 until it is known, and then 1 for no and 2 for yes.
  std::vector<std::uint8_t> possible_races_;
  std::vector<std::uint8_t> kept_in_a_thread_;
  std::map<std::pair<std::vector<Label>, bool>, bool> kept_orders_;
};

}  // namespace fenceline::grid
