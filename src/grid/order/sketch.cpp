#include "grid/order/sketch.hpp"

#include <cstring>

namespace fenceline::grid {

/// A sketch as an execution. Its reads need not all have sources.
struct Oracle::Drawing {
  Drawing(const Subject& its_subject, const Sketch& sketch)
      : subject(its_subject), indices(sketch.entries.size()) {
    layout.vocabulary = subject.task.model.vocabulary;
    execution.layout = &layout;
    for (std::size_t thread = 0; thread < sketch.places.size(); ++thread) {
      const auto [subgroup, workgroup, cluster, family, device] = sketch.places[thread];
      layout.threads.push_back({.placement = {workgroup, cluster, family, device, subgroup}});
      const std::size_t first = execution.events.size();
      for (std::size_t id = 0; id < indices.size(); ++id) {
        if (sketch.entries[id].thread == thread + 1) indices[id] = add(sketch.entries[id]);
      }
      execution.threads.push_back({Fate::Ended, first, execution.events.size(), execution.events.size()});
    }
    initial = execution.events.size();
    execution.events.push_back(
        {.kind = Execution::Event::Kind::Write, .label = {{Tag::Write, Tag::Initial}}, .address = 1});
    execution.coherence.reset(execution.events.size());
    execution.fence_order.reset(execution.events.size());
    for (std::size_t id = 0; id < indices.size(); ++id) link(sketch, id);
  }

  std::size_t add(const Sketch::Entry& entry) {
    using enum Execution::Event::Kind;
    const LabelInfo& label = subject.labels[entry.label];
    execution.events.push_back({.kind = entry.location == 0 ? Fence
                                        : label.writes()    ? Write
                                                            : Read,
                                .label = label.event,
                                .thread = ThreadId(entry.thread - 1),
                                .address = entry.location,
                                .reference = entry.location == 0 ? 0 : label.reference});
    return execution.events.size() - 1;
  }

  void link(const Sketch& sketch, std::size_t id) {
    const Sketch::Entry& entry = sketch.entries[id];
    Execution::Event& event = execution.events[indices[id]];
    if (entry.source != 0) event.source = indices[entry.source - 1];
    if (entry.partner != 0) event.partner = indices[entry.partner - 1];
    if (entry.location == 1 && event.is_write()) execution.coherence.add(initial, indices[id]);
    for (std::size_t other = 0; other < indices.size(); ++other) {
      const Sketch::Entry& earlier = sketch.entries[other];
      if (entry.awaits != 0 && earlier.arrives_at == entry.awaits && other != id)
        execution.edges.push_back({Base::Barrier, indices[other], indices[id]});
      if (earlier.rank != 0 && earlier.rank < entry.rank && earlier.location == entry.location)
        execution.coherence.add(indices[other], indices[id]);
    }
  }

  void put_in_order() {
    if (execution.events[indices.front()].is_write() && execution.events[indices.back()].is_write())
      execution.coherence.add(indices.front(), indices.back());
  }

  /// Puts the last access before the first in coherence.
  void reverse() {
    const std::size_t first = indices.front();
    const std::size_t last = indices.back();
    std::vector<Execution::Event>& events = execution.events;
    if (events[last].is_read()) events[last].source = initial;
    if (events[first].is_write() && events[last].is_write()) execution.coherence.add(last, first);
    if (events[first].is_write()) return;
    events[first].source = events[last].is_write() ? last : add_outside_write();
  }

  /// One that the first access can read, of a thread next to that one's own.
  std::size_t add_outside_write() {
    Execution::Event write = execution.events[indices.front()];
    const Order order = write.label.scope == Scope::None ? Order::Plain : Order::Relaxed;
    write.label =
        events_in(layout.vocabulary, {OperationShape::Kind::Store, {order, write.label.scope}}).write.value();
    write.kind = Execution::Event::Kind::Write;
    layout.threads.push_back(layout.threads[*write.thread]);
    write.thread = ThreadId(execution.threads.size());
    const std::size_t id = execution.events.size();
    execution.events.push_back(write);
    execution.threads.push_back({Fate::Ended, id, id + 1, id + 1});
    BitMatrix coherence(id + 1);
    execution.coherence.for_each([&](std::size_t from, std::size_t to) { coherence.add(from, to); });
    coherence.add(initial, id);
    execution.coherence = std::move(coherence);
    execution.fence_order.reset(id + 1);
    return id;
  }

  const Subject& subject;
  TestLayout layout;
  Execution execution;
  /// Of each entry.
  std::vector<std::size_t> indices;
  std::size_t initial = 0;
};

std::size_t Oracle::Hash::operator()(const Sketch& sketch) const {
  std::uint64_t hash = hash_of(sketch.places, [](const Sketch::Place& place) { return hash_of(place); });
  for (const Sketch::Entry& entry : sketch.entries) {
    const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(entry);
    hash = mix(mix(hash, words[0]), words[1]);
  }
  return hash;
}

Relation Oracle::relation(const Sketch& sketch) {
  if (const auto known = relations_.find(sketch); known != relations_.end()) return known->second;
  const cat::Model& model = subject_.task.model;
  Drawing drawing(subject_, sketch);
  Relation relation{.races = false};
  {
    Drawing forward(subject_, sketch);
    forward.put_in_order();
    cat::Evaluator evaluator(model, subject_.task.deadline);
    evaluator.load(forward.execution);
    // Then the path itself is at fault, and says nothing of the two accesses.
    if (!evaluator.is_consistent()) return relations_[sketch] = {};
  }
  {
    cat::Evaluator evaluator(model, subject_.task.deadline);
    evaluator.load(drawing.execution);
    for (const cat::Check& flag : model.flags) {
      if (kind_of(flag.name) != QuestionKind::Race) continue;
      const BitMatrix& pairs = evaluator.value(flag.node);
      relation.races = relation.races || pairs.has(drawing.indices.front(), drawing.indices.back()) ||
                       pairs.has(drawing.indices.back(), drawing.indices.front());
    }
  }
  drawing.reverse();
  cat::Evaluator evaluator(model, subject_.task.deadline);
  evaluator.load(drawing.execution);
  relation.is_kept = !evaluator.is_consistent();
  return relations_[sketch] = relation;
}

bool Oracle::may_race(Label first, Label second, Scope widest) {
  const std::size_t labels = subject_.labels.size();
  possible_races_.resize((static_cast<std::size_t>(Scope::System) + 1) * labels * labels);
  std::uint8_t& known =
      possible_races_[(static_cast<std::size_t>(widest) * labels + first) * labels + second];
  if (known != 0) return known == 2;
  const Sketch::Place own = {1, 1, 1, 1, 1};
  bool races = relation({{{1, first, 1}, {1, second, 1}}, {own}}).races;
  Sketch::Place other = own;
  // In the order of `Scope`, each level adds a way to be apart.
  for (std::size_t level = 0; level < static_cast<std::size_t>(widest); ++level) {
    if (level > 0) other.at(level - 1) = 2;
    races = races || relation({{{1, first, 1}, {2, second, 1}}, {own, other}}).races;
  }
  known = races ? 2 : 1;
  return races;
}

bool Oracle::is_kept_in_a_thread(Label first, Label second) {
  const std::size_t labels = subject_.labels.size();
  kept_in_a_thread_.resize(labels * labels);
  std::uint8_t& known = kept_in_a_thread_[first * labels + second];
  if (known == 0) known = relation({{{1, first, 1}, {1, second, 1}}, {{1, 1, 1, 1, 1}}}).is_settled() ? 2 : 1;
  return known == 2;
}

bool Oracle::keeps_order(const std::vector<Label>& labels, bool several_devices) {
  const auto [known, is_new] = kept_orders_.try_emplace({labels, several_devices});
  if (!is_new) return known->second;
  Sketch sketch{.places = {{1, 1, 1, 1, 1}}};
  for (const Label label : labels) sketch.entries.push_back({1, label});
  sketch.entries.front().location = 1;
  sketch.entries.back().location = 2;
  Drawing drawing(subject_, sketch);
  const Scope widest = fit_scope(Scope::System, drawing.layout.vocabulary);
  for (Execution::Event& event : drawing.execution.events)
    event.label.tags.add(Tag::Global, event.label.scope >= (several_devices ? widest : Scope::QueueFamily));
  cat::Evaluator evaluator(subject_.task.model, subject_.task.deadline);
  evaluator.load(drawing.execution);
  return known->second = evaluator.value(subject_.task.model.ordered_chain).has(0, labels.size() - 1);
}

}  // namespace fenceline::grid
