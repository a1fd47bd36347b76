// Without copies, Z3 has to learn the same short lemma once for each pair or triple of a lock's threads, and
// each candidate that escapes the lemmas so far is harder to find than the last.

#include "solve/z3/lemma_copies.hpp"

#include <algorithm>

namespace fenceline::solve {
namespace {

/// Lemmas about more threads are seldom needed again, and their copies only slow Z3 down.
constexpr std::size_t most_threads_of_a_lemma = 3;
constexpr std::size_t most_copies_of_a_lemma = 32'000;
constexpr std::size_t most_copies = 1'000'000;

/// Drops each atom "the event does not run" that adds nothing, because the event runs whenever another
/// negated atom is false. Most atoms of a traced lemma are of that kind.
Lemma shortened(const Lemma& lemma, const BitMatrix& implies) {
  Lemma kept;
  std::vector<std::size_t> running;
  for (const Atom& atom : lemma) {
    if (!atom.relation && atom.negated) {
      running.push_back(atom.from);
    } else {
      kept.push_back(atom);
    }
  }
  // An event's guard is likeliest to imply those of the events before it.
  std::ranges::sort(running, std::greater<>());
  for (const std::size_t event : running) {
    const auto makes_it_run = [&](const Atom& atom) {
      return atom.negated && (implies.has(atom.from, event) || implies.has(atom.to, event));
    };
    if (std::ranges::none_of(kept, makes_it_run)) kept.push_back(!Atom::runs(event));
  }
  return kept;
}

}  // namespace

void LemmaCopies::enable() {
  if (!places_.empty()) return;
  shapes_ = alike_in_shape(problem_);
  places_.resize(problem_.graph().events.size());
  for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
    for (std::size_t member = 0; member < shapes_[shape].size(); ++member) {
      for (std::size_t index = 0; index < shapes_[shape][member].size(); ++index)
        places_[shapes_[shape][member][index]] = Place{shape, member, index};
    }
  }
}

std::vector<LemmaCopies::Role> LemmaCopies::roles_in(const Lemma& lemma) const {
  std::vector<Role> roles;
  for (const Atom& atom : lemma) {
    for (const std::size_t event : {atom.from, atom.to}) {
      const std::optional<Place>& place = places_[event];
      const auto is_its_thread = [&](const Role& role) {
        return role.shape == place->shape && role.member == place->member;
      };
      if (!place || std::ranges::any_of(roles, is_its_thread)) continue;
      const auto earlier = static_cast<std::size_t>(std::ranges::count(roles, place->shape, &Role::shape));
      roles.push_back({place->shape, place->member, earlier});
    }
  }
  return roles;
}

std::size_t LemmaCopies::counterpart(std::size_t event, std::span<const Role> roles) const {
  for (const Role& role : roles) {
    const std::optional<Place>& place = places_[event];
    if (place && role.shape == place->shape && role.member == place->member)
      return shapes_[role.shape][role.stand_in][place->index];
  }
  return event;
}

void LemmaCopies::require_copy(const Lemma& lemma, std::span<const Role> roles) {
  Literals clause;
  for (const Atom& atom : lemma) {
    const std::size_t from = counterpart(atom.from, roles);
    const Literal literal = atom.relation
                                ? encoding_.holds({*atom.relation, from, counterpart(atom.to, roles)})
                                : encoding_.runs(from);
    clause.push_back(atom.negated ? !literal : literal);
  }
  encoding_.sat().require(std::move(clause));
}

void LemmaCopies::require_copies(const Lemma& lemma, std::vector<Role>& roles, std::size_t next) {
  if (next == roles.size()) return require_copy(lemma, roles);
  Role& role = roles[next];
  for (role.stand_in = 0; role.stand_in < shapes_[role.shape].size(); ++role.stand_in) {
    const auto is_taken = [&](const Role& other) {
      return other.shape == role.shape && other.stand_in == role.stand_in;
    };
    if (std::ranges::none_of(std::span(roles).first(next), is_taken)) require_copies(lemma, roles, next + 1);
  }
}

void LemmaCopies::require(const Lemma& traced) {
  const Lemma lemma = problem_.optimise() ? shortened(traced, problem_.relations().implies) : traced;
  require_copy(lemma, {});
  if (shapes_.empty()) return;
  std::vector<Role> roles = roles_in(lemma);
  if (roles.size() > most_threads_of_a_lemma) return;
  std::size_t count = 1;
  for (const Role& role : roles) {
    count *= shapes_[role.shape].size() - role.stand_in;
    if (count > most_copies_of_a_lemma || count_ + count > most_copies) return;
  }
  std::vector<std::uint64_t> first;
  for (const Atom& atom : lemma) {
    first.insert(first.end(), {atom.relation ? *atom.relation + 1 : 0, counterpart(atom.from, roles),
                               counterpart(atom.to, roles), static_cast<std::uint64_t>(atom.negated)});
  }
  if (!known_.insert(std::move(first)).second) return;
  count_ += count;
  require_copies(lemma, roles, 0);
}

}  // namespace fenceline::solve
