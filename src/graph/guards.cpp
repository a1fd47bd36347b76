// Computes `Terms::implies` and `Terms::excludes` for the guards of all pairs of events at once. Guards are
// conjunctions that share most of their conjuncts, so each conjunct is looked at once, to find the events
// whose guards imply it and those whose guards contradict it.

#include "graph/guards.hpp"

#include <algorithm>
#include <unordered_map>

namespace fenceline::graph {
namespace {

using EventSet = std::vector<Word>;

void keep_common(std::span<Word> set, const EventSet& other) {
  std::ranges::transform(set, other, set.begin(), std::bit_and<>());
}
void add_all(std::span<Word> set, const EventSet& other) {
  std::ranges::transform(set, other, set.begin(), std::bit_or<>());
}

class Conjuncts {
 public:
  explicit Conjuncts(const EventGraph& graph) : terms_(graph.terms), none_((graph.events.size() + 63) / 64) {
    for (std::size_t id = 0; id < graph.events.size(); ++id) {
      terms_.spend(20 * terms_.conjuncts(graph.events[id].guard).size());
      for (const Term part : terms_.conjuncts(graph.events[id].guard))
        stating_.try_emplace(part, none_).first->second[id / 64] |= Word{1} << (id % 64);
    }
    for (const auto& [part, events] : stating_) {
      if (is_negation(Term(part))) refuting_.emplace(terms_.operands(Term(part))[0], events);
    }
  }

  [[nodiscard]] bool is_negation(Term term) const { return terms_[term].kind == TermNode::Kind::Not; }

  /// The events whose guards show that `part` is false.
  const EventSet& refuting(Term part) {
    if (const auto found = refuting_.find(part); found != refuting_.end()) return found->second;
    if (!is_negation(part)) return none_;
    EventSet events(none_.size(), ~Word{0});
    for (const Term inner : negated_parts(part)) keep_common(events, stating(inner));
    return refuting_[part] = std::move(events);
  }

  /// The events whose guards show that `part` is true.
  const EventSet& implying(Term part) {
    if (!is_negation(part)) return stating(part);
    const auto [found, is_new] = implying_.try_emplace(part, stating(part));
    if (is_new) {
      for (const Term inner : negated_parts(part)) add_all(found->second, refuting(inner));
    }
    return found->second;
  }

 private:
  [[nodiscard]] const EventSet& stating(Term part) const {
    const auto found = stating_.find(part);
    return found == stating_.end() ? none_ : found->second;
  }
  [[nodiscard]] std::span<const Term> negated_parts(Term negation) const {
    const std::span<const Term> parts = terms_.conjuncts(terms_.operands(negation)[0]);
    terms_.spend(parts.size() * (20 + none_.size()));
    return parts;
  }

  const Terms& terms_;
  EventSet none_;
  /// By term: the events whose guards have it as a conjunct.
  std::unordered_map<std::size_t, EventSet> stating_;
  std::unordered_map<std::size_t, EventSet> refuting_;
  std::unordered_map<std::size_t, EventSet> implying_;
};

}  // namespace

void relate_guards(const EventGraph& graph, Relations& relations) {
  const std::size_t size = graph.events.size();
  relations.compatible = relations.implies = relations.implied_by = BitMatrix::full(size);
  relations.unconditional =
      std::ranges::all_of(graph.events, [](const Event& event) { return event.guard == always; });
  if (relations.unconditional) return;
  Conjuncts conjuncts(graph);
  BitMatrix excludes(size);
  for (std::size_t id = 0; id < size; ++id) {
    const Term& guard = graph.events[id].guard;
    if (guard == never) excludes.add_row(id, relations.compatible, id);
    for (const Term part : graph.terms.conjuncts(guard)) {
      graph.terms.spend(40 + size / 64);
      keep_common(relations.implied_by.edit_row(id), conjuncts.implying(part));
      if (conjuncts.is_negation(part)) add_all(excludes.edit_row(id), conjuncts.refuting(part));
    }
  }
  relations.compatible -= excludes | excludes.inverse();
  relations.implied_by &= relations.compatible;
  relations.implies = relations.implied_by.inverse();
}

}  // namespace fenceline::graph
