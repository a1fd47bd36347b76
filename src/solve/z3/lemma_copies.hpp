#pragma once

#include <optional>
#include <unordered_set>

#include "cat/evaluation.hpp"
#include "solve/symmetry.hpp"
#include "solve/z3/encoding.hpp"
#include "support/hash.hpp"

namespace fenceline::solve {

/// A statement about an execution: that `relation` has the pair (`from`, `to`) or, with no relation, that the
/// event `from` runs. It may be negated.
struct Atom {
  std::optional<cat::NodeId> relation;
  std::size_t from = 0;
  std::size_t to = 0;
  bool negated = false;

  static Atom of(const cat::Fact& fact) { return {fact.node, fact.from, fact.to}; }
  static Atom runs(std::size_t event) { return {std::nullopt, event, event}; }
  Atom operator!() const { return {relation, from, to, !negated}; }
};

/// A disjunction that follows from the model and the bounds alone.
using Lemma = std::vector<Atom>;

/// Gives lemmas to Z3. A lemma says nothing of values, so it stays true when its threads are replaced by
/// others of the same shape (see `alike_in_shape`).
class LemmaCopies {
 public:
  LemmaCopies(const Problem& problem, Encoding& encoding) : problem_(problem), encoding_(encoding) {}

  /// From now on, each lemma about a few threads comes with a copy for each other choice of such threads.
  void enable();
  void require(const Lemma& traced);

 private:
  /// Where an event is among the threads that have the same shape as another: which shape, which thread of
  /// that shape, and which event of that thread.
  struct Place {
    std::size_t shape = 0;
    std::size_t member = 0;
    std::size_t index = 0;
  };
  /// A thread that a lemma names, and the thread of the same shape that stands in for it in a copy.
  struct Role {
    std::size_t shape = 0;
    std::size_t member = 0;
    std::size_t stand_in = 0;
  };

  [[nodiscard]] std::vector<Role> roles_in(const Lemma& lemma) const;
  [[nodiscard]] std::size_t counterpart(std::size_t event, std::span<const Role> roles) const;
  void require_copy(const Lemma& lemma, std::span<const Role> roles);
  void require_copies(const Lemma& lemma, std::vector<Role>& roles, std::size_t next);

  const Problem& problem_;
  Encoding& encoding_;
  std::vector<AlikeThreads> shapes_;
  std::vector<std::optional<Place>> places_;
  /// The lemmas whose copies have been added, each in a normal form that all its copies share.
  std::unordered_set<std::vector<std::uint64_t>, SequenceHash> known_;
  /// How many copies have been added.
  std::size_t count_ = 0;
};

}  // namespace fenceline::solve
