#pragma once

#include <map>
#include <set>
#include <tuple>

#include "machine/image.hpp"

namespace fenceline::machine {

/// Some bytes whose accesses must be events, and why.
struct Claim {
  /// Where claims overlap, an earlier kind decides how the bytes are cut into cells.
  enum class Kind : std::uint8_t { AtomicWrite, AtomicRead, Race };

  Kind kind = Kind::Race;
  std::uint8_t size = 0;
  Address address = 0;

  friend auto operator<=>(const Claim&, const Claim&) = default;
};

/// All that the explorer needs to know of a step's instruction.
struct Form {
  Opcode op = Opcode::End;
  LabelId label = 0;
  LabelId failed_label = 0;
  bool is_weak = false;

  friend auto operator<=>(const Form&, const Form&) = default;
};

/// A variable that a loop has been seen to change: the loop's instruction, and a register or an address.
using Counter = std::pair<std::uint32_t, std::uint64_t>;

/// What a search must know beforehand of a program, and can learn only by running it. A thread that needs
/// more stops, and says what. The search then starts again with that added.
struct Shape {
  /// For each thread but the first: its parent, and how many threads that had started before.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> threads;
  std::set<Claim> claims;
  std::set<Form> forms;
  /// The local variables and thread-locals that another thread uses.
  std::set<Address> shared_locals;
  /// Their values matter: see `counters.cpp`.
  std::set<Counter> exact_counters;
  /// An iteration may branch on them after a read, and then leave their loop.
  std::set<Counter> late_counters;
  /// The headers of the loops in which time passes: see `clock.cpp`.
  std::set<std::uint32_t> timed_loops;
  /// See `fenceline_watch`.
  std::set<Address> watched;

  [[nodiscard]] std::size_t size() const {
    return threads.size() + claims.size() + forms.size() + shared_locals.size() + exact_counters.size() +
           late_counters.size() + timed_loops.size() + watched.size();
  }
  void add(const Shape& other);
};

/// The cells that the claims come to, by address. None overlaps another.
std::vector<Claim> cells_of(const Shape& shape);

/// How the threads have used the values that were taken for mere counters.
struct CounterUses {
  enum class Way : std::uint8_t { False, True, NoBranch };
  /// An instruction, and the way that it has gone.
  using Use = std::pair<std::uint32_t, Way>;

  std::set<std::pair<Counter, Use>> uses;
  /// Those in an iteration that has changed nothing but counters.
  std::set<Use> quiet;
  /// The counters that were left out when two states were compared.
  std::set<Counter> ignored;
  /// Those that an iteration has changed along with something else, with a hash of what it has read and of
  /// the state that it has led to. The count might run out just there, which the search sees only if the
  /// thread can spin in that state. The hash is 0 if the iteration has written.
  std::set<std::pair<Counter, std::uint64_t>> outlast_changes;
  std::set<std::uint64_t> spun_after;
  /// Those that an iteration has combined with a value that it has read.
  std::set<Counter> meet_reads;
  /// Each `CounterUse::after_reads`; and those whose iterations have been quiet.
  std::set<std::pair<Counter, std::uint64_t>> after_reads;
  std::set<std::uint64_t> quiet_after_reads;
  /// Those that have gone a new way in a spin, after a read.
  std::set<Counter> turn_after_reads;
  /// The user's branches on the time: their loop, whether its clock had leapt, and the way.
  std::set<std::tuple<std::uint32_t, bool, Use>> on_time;
  /// A value has come from both, and is marked with the first alone.
  std::set<std::pair<Counter, Counter>> hidden;

  void add(const CounterUses& other);
  /// Those that it was wrong to ignore. Until a search is over, that leaves out the ones whose branches it
  /// may yet see in a quiet iteration.
  [[nodiscard]] std::set<Counter> that_matter(bool is_over) const;
  /// For `Shape::late_counters`, once a search is over.
  [[nodiscard]] std::set<Counter> that_are_late() const;
  /// Whether a leap may have passed two deadlines of one loop at once.
  [[nodiscard]] bool may_have_skipped_a_phase() const;
};

}  // namespace fenceline::machine
