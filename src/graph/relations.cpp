#include "graph/relations.hpp"

#include <algorithm>

#include "graph/guards.hpp"

namespace fenceline::graph {
namespace {

/// Relates all the members of each class to each other.
template <typename Key>
void add_classes(BitMatrix& relation, const std::map<Key, std::vector<std::size_t>>& classes) {
  std::vector<Word> members((relation.size() + 63) / 64);
  for (const auto& [key, events] : classes) {
    std::ranges::fill(members, 0);
    for (const std::size_t event : events) members[event / 64] |= Word{1} << (event % 64);
    for (const std::size_t event : events) BitRow{members}.add_to(relation.edit_row(event));
  }
}

/// The pairs of events with equal keys. An event with no key is related to nothing.
template <typename KeyOf>
BitMatrix equivalence(const EventGraph& graph, const KeyOf& key_of) {
  std::vector<std::pair<std::size_t, std::size_t>> keyed;
  keyed.reserve(graph.events.size());
  for (std::size_t id = 0; id < graph.events.size(); ++id) {
    if (const std::optional<std::size_t> key = key_of(graph.events[id])) keyed.emplace_back(*key, id);
  }
  BitMatrix relation(graph.events.size());
  graph.terms.spend(relation.words() + 50 * keyed.size());
  relation.add_equal_keys(std::move(keyed));
  return relation;
}

using Key = std::optional<std::size_t>;

void relate_locations(const EventGraph& graph, Relations& relations) {
  BitMatrix& must = relations.must(Base::SameLocation);
  BitMatrix& may = relations.may(Base::SameLocation);
  may = must = equivalence(graph, [&](const Event& event) -> Key {
    if (!event.is_access() && !event.label.tags.has(Tag::SyncSrcu)) return std::nullopt;
    return event.cells.size() == 1 ? static_cast<std::size_t>(event.cells[0]) : std::size_t{event.address};
  });
  if (std::ranges::any_of(graph.events, [](const Event& event) { return event.cells.size() > 1; })) {
    std::map<Value, std::vector<std::size_t>> by_cell;
    for (std::size_t id = 0; id < graph.events.size(); ++id) {
      for (const Value cell : graph.events[id].cells) by_cell[cell].push_back(id);
    }
    add_classes(may, by_cell);
  }
  const BitMatrix one_reference = equivalence(graph, [](const Event& event) { return Key(event.reference); });
  relations.must(Base::SameReference) = must & one_reference;
  relations.may(Base::SameReference) = may & one_reference;
}

void relate_threads(const EventGraph& graph, Relations& relations) {
  const LoweredProgram& lowered = *graph.lowered;
  const std::size_t size = graph.events.size();
  const auto set = [&](Base base, const BitMatrix& relation) {
    relations.may(base) = relations.must(base) = relation;
  };
  set(Base::SameThread,
      equivalence(graph, [](const Event& event) { return Key(event.thread); }) | BitMatrix::identity(size));

  BitMatrix order(size);
  BitMatrix rmw(size);
  for (std::size_t id = size; id-- > 0;) {
    const Event& event = graph.events[id];
    if (event.partner && !event.label.is_exclusive()) rmw.add(*event.partner, id);
    if (id + 1 == size || !event.thread || graph.events[id + 1].thread != event.thread) continue;
    order.add_row(id, order, id + 1);
    order.add(id, id + 1);
  }
  for (const auto& [first, second] : graph.order.unsequenced) order.remove(first, second);
  set(Base::ProgramOrder, order);
  set(Base::Rmw, rmw);

  if (!is_of_gpu(lowered.translation().vocabulary)) return;
  for (const auto& [base, scope] :
       {std::pair(Base::SameSubgroup, Scope::Subgroup), std::pair(Base::SameWorkgroup, Scope::Workgroup),
        std::pair(Base::SameQueueFamily, Scope::QueueFamily)}) {
    set(base, equivalence(graph, [&, level = scope](const Event& event) {
          return event.thread ? Key(lowered.group(*event.thread, level)) : std::nullopt;
        }));
  }
  BitMatrix reaches(size);
  for (std::size_t a = 0; a < size; ++a) {
    const Event& event = graph.events[a];
    graph.terms.spend(size);
    for (std::size_t b = 0; b < size && event.label.scope != Scope::None && graph.events[b].thread; ++b) {
      if (lowered.together(event.thread.value(), *graph.events[b].thread, event.label.scope))
        reaches.add(a, b);
    }
  }
  set(Base::InScope, reaches & reaches.inverse());

  BitMatrix synchronized(size);
  for (const auto& [first, second] : graph.program().system_synchronized) {
    graph.terms.spend(size);
    for (std::size_t a = 0; a < size; ++a) {
      for (std::size_t b = 0; b < size && graph.events[a].thread == first; ++b) {
        if (graph.events[b].thread == second) synchronized.add(a, b);
      }
    }
  }
  set(Base::SystemSynchronizes, synchronized);
}

void relate_edges(EventGraph& graph, Relations& relations) {
  for (const Edge& edge : graph.order.edges) {
    graph.terms.spend(10);
    if (edge.when == never || edge.from == edge.to) continue;
    relations.may(edge.base).add(edge.from, edge.to);
    const Term both_run = edge.when == always
                              ? always
                              : graph.terms.both(graph.events[edge.from].guard, graph.events[edge.to].guard);
    if (graph.terms.implies(both_run, edge.when)) {
      relations.must(edge.base).add(edge.from, edge.to);
    } else {
      Term& when = relations.conditions[static_cast<std::size_t>(edge.base)][{edge.from, edge.to}];
      when = graph.terms.either(when, edge.when);
    }
  }
}

void relate_choices(const EventGraph& graph, Relations& relations) {
  const BitMatrix writes = members_of(graph, Tag::Write);
  const BitMatrix initial = members_of(graph, Tag::Initial);
  const BitMatrix distinct = relations.compatible - BitMatrix::identity(graph.events.size());
  const auto product = [&](const BitMatrix& from, const BitMatrix& to) {
    BitMatrix result;
    result.assign_product(from, to);
    return result & distinct;
  };
  relations.may(Base::ReadsFrom) =
      product(writes, members_of(graph, Tag::Read)) & relations.may(Base::SameLocation);
  relations.write_pairs = product(writes, writes) & relations.may(Base::SameLocation);
  relations.may(Base::Coherence) = relations.write_pairs - product(writes, initial);
  relations.initial_pairs = relations.write_pairs & (product(initial, writes) | product(writes, initial));
  relations.must(Base::Coherence) = product(initial, writes) & relations.must(Base::SameLocation);
  const BitMatrix fences = members_of(graph, Tag::Fence) & members_of(graph, Tag::SeqCst);
  relations.may(Base::FenceOrder) = relations.fence_pairs =
      product(fences, fences) & relations.may(Base::InScope);
}

}  // namespace

void assign_members(const EventGraph& graph, Tag tag, BitMatrix& result) {
  result.reset(graph.events.size());
  for (std::size_t id = 0; id < graph.events.size(); ++id) {
    if (graph.events[id].label.tags.has(tag)) result.add(id, id);
  }
}

BitMatrix members_of(const EventGraph& graph, Tag tag) {
  BitMatrix members;
  assign_members(graph, tag, members);
  return members;
}

Relations relations_of(EventGraph& graph, bool total_coherence) {
  Relations relations;
  relations.total_coherence = total_coherence;
  relations.may_of.fill(BitMatrix(graph.events.size()));
  relations.must_of = relations.may_of;
  relate_guards(graph, relations);
  relate_locations(graph, relations);
  relate_threads(graph, relations);
  relate_edges(graph, relations);
  relate_choices(graph, relations);
  for (std::size_t base = 0; base < base_count && !relations.unconditional; ++base) {
    relations.may_of[base] &= relations.compatible;
    relations.must_of[base] &= relations.compatible;
  }
  return relations;
}

Term condition_of(EventGraph& graph, const Relations& relations, Base base, EventId from, EventId to) {
  if (relations.must(base).has(from, to)) return always;
  if (base == Base::SameLocation || base == Base::SameReference) {
    return graph.terms.equal(graph.events[from].address, graph.events[to].address);
  }
  return relations.conditions[static_cast<std::size_t>(base)].at({from, to});
}

}  // namespace fenceline::graph
