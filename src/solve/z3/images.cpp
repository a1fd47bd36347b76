// Left to itself, Z3 meets the same short reason once for each pair or triple of a lock's threads, and each
// candidate that gets past those it knows is harder to find than the last.

#include "solve/z3/images.hpp"

#include <algorithm>

namespace fenceline::solve {
namespace {

constexpr std::size_t most_images_of_a_lemma = 8000;
constexpr std::size_t most_images = 500'000;

}  // namespace

void Images::enable(const Problem& problem) {
  if (!places_.empty()) return;
  shapes_ = alike_in_shape(problem);
  places_.resize(problem.graph().events.size());
  for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
    for (std::size_t member = 0; member < shapes_[shape].size(); ++member) {
      for (std::size_t index = 0; index < shapes_[shape][member].size(); ++index)
        places_[shapes_[shape][member][index]] = Place{shape, member, index};
    }
  }
}

std::vector<Images::Role> Images::roles_in(const Lemma& lemma) const {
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

std::size_t Images::image(std::size_t event, std::span<const Role> roles) const {
  for (const Role& role : roles) {
    const std::optional<Place>& place = places_[event];
    if (place && role.shape == place->shape && role.member == place->member)
      return shapes_[role.shape][role.player][place->index];
  }
  return event;
}

void Images::require_image(const Lemma& lemma, std::span<const Role> roles) {
  Literals clause;
  for (const Atom& atom : lemma) {
    const std::size_t from = image(atom.from, roles);
    const Literal literal =
        atom.relation ? encoding_.holds({*atom.relation, from, image(atom.to, roles)}) : encoding_.runs(from);
    clause.push_back(atom.negated ? !literal : literal);
  }
  encoding_.sat().require(std::move(clause));
}

void Images::cast(const Lemma& lemma, std::vector<Role>& roles, std::size_t next) {
  if (next == roles.size()) return require_image(lemma, roles);
  Role& role = roles[next];
  for (role.player = 0; role.player < shapes_[role.shape].size(); ++role.player) {
    const auto is_taken = [&](const Role& other) {
      return other.shape == role.shape && other.player == role.player;
    };
    if (std::ranges::none_of(std::span(roles).first(next), is_taken)) cast(lemma, roles, next + 1);
  }
}

void Images::require(const Lemma& lemma) {
  require_image(lemma, {});
  if (shapes_.empty()) return;
  std::vector<Role> roles = roles_in(lemma);
  std::size_t count = 1;
  for (const Role& role : roles) {
    count *= shapes_[role.shape].size() - role.player;
    if (count > most_images_of_a_lemma || images_ + count > most_images) return;
  }
  std::vector<std::uint64_t> first;
  for (const Atom& atom : lemma) {
    first.insert(first.end(), {atom.relation ? *atom.relation + 1 : 0, image(atom.from, roles),
                               image(atom.to, roles), static_cast<std::uint64_t>(atom.negated)});
  }
  if (!known_.insert(std::move(first)).second) return;
  images_ += count;
  cast(lemma, roles, 0);
}

}  // namespace fenceline::solve
