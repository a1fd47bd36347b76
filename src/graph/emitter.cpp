#include "graph/emitter.hpp"

#include <algorithm>

#include "graph/addresses.hpp"
#include "support/limits.hpp"

namespace fenceline::graph {
namespace {

/// Whether an RMW writes what it read.
Term writes_back(Terms& terms, Term written, Term old, IntType type) {
  return increment(terms, written, old, type).value_or(0) != 0 ? never : terms.equal(written, old);
}

}  // namespace

Emitter::Emitter(EventGraph& graph, Rendezvous& rendezvous, ThreadId thread, const Unrolling& unrolling)
    : graph_(graph),
      terms_(graph.terms),
      lowered_(*graph.lowered),
      rendezvous_(rendezvous),
      thread_(thread),
      unrolling_(unrolling),
      labels_(lowered_.translation().bodies[graph.program().threads[thread].body]),
      latest_(labels_.size()) {}

void Emitter::run(std::size_t at, Path& path) {
  at_ = at;
  const Instruction& instruction = lowered_.instruction(thread_, at);
  const EventId first(graph_.events.size());
  const bool is_step = !std::holds_alternative<Assign>(instruction.operation);
  if (is_step) graph_.steps.push_back({thread_, at, path.guard, first});
  if (path.selects == Path::Selects::Branch) branch_on_operands(instruction.operation, path);
  if (labels().leading_fence) add(*labels().leading_fence, path.guard, path);
  std::visit([&](const auto& operation) { this->run(operation, path); }, instruction.operation);
  if (labels().trailing_fence) add(*labels().trailing_fence, path.guard, path);
  if (is_step) step().end_event = EventId(graph_.events.size());
  latest_[at] = {first, graph_.events.size()};
  for (const std::size_t other : instruction.unsequenced) {
    for (std::size_t earlier = latest_[other].first; earlier < latest_[other].second; ++earlier) {
      for (std::size_t own = first; own < graph_.events.size(); ++own)
        graph_.order.unsequenced.emplace_back(EventId(earlier), EventId(own));
    }
  }
}

bool Emitter::run_untracked(std::size_t at, Path& path) {
  const auto* const untracked = std::get_if<UntrackedCells>(&unrolling_.approximation);
  if (untracked == nullptr) return false;
  const Operation& operation = lowered_.instruction(thread_, at).operation;
  const auto* load = std::get_if<Load>(&operation);
  const auto* store = std::get_if<Store>(&operation);
  const auto* update = std::get_if<Update>(&operation);
  if (load == nullptr && store == nullptr && (update == nullptr || update->condition)) return false;
  const Access& access = *access_of(operation);
  const Term address = value(access.address, path);
  if (!terms_.is_constant(address) || !untracked->cells.contains(terms_[address].value)) return false;

  UntrackedAccess record{graph_.steps.size(), terms_[address].value};
  if (store == nullptr) {
    record.read = any_value(access.type);
    path.set(load != nullptr ? load->target : update->target, *record.read);
  }
  if (load == nullptr) {
    const Expr& written = store != nullptr ? store->value : update->value;
    record.written = terms_.apply(Op::Cast, access.type, value(written, path));
  }
  const EventId here(graph_.events.size());
  graph_.steps.push_back({thread_, at, path.guard, here, here});
  graph_.approximation.untracked.push_back(record);
  skip(at);
  return true;
}

Stop* Emitter::stop(Path& path, Term condition, Fate fate, std::size_t at) {
  const Term when = terms_.both(path.guard, condition);
  if (when == never) return nullptr;
  path.guard = terms_.both(path.guard, terms_.negation(condition));
  const EventId here(graph_.events.size());
  return &graph_.stops.emplace_back(Stop{fate, thread_, when, at, graph_.steps.size(), graph_.steps.size(),
                                         here, here, iterations, graph_.waiting.passages.size()});
}

Term Emitter::choice(const Path& path) {
  if (path.guard == never) return never;
  return graph_.add_variable({.kind = Variable::Kind::Choice, .guard = path.guard, .thread = thread_},
                             bool_type);
}

Term Emitter::pending(IntType type) {
  return graph_.add_variable({.kind = Variable::Kind::Pending, .thread = thread_}, type);
}

Term Emitter::new_read(IntType type) {
  return graph_.add_variable({.kind = Variable::Kind::Read, .guard = never, .thread = thread_}, type);
}

Term Emitter::any_value(IntType type) {
  return graph_.add_variable({.kind = Variable::Kind::Free, .thread = thread_}, type);
}

Term Emitter::sees_skipped(const Target& target, const Path& path) {
  const auto* const skipping = std::get_if<SkipAhead>(&unrolling_.approximation);
  if (skipping == nullptr) return never;
  Term is_there = never;
  for (const Value cell : target.cells) {
    if (skipping->readable.contains(cell))
      is_there = terms_.either(is_there, terms_.equal(target.address, terms_.constant(cell)));
  }
  return is_there == never ? never : terms_.both(is_there, choice(path));
}

Term Emitter::value_read(const Target& target, Term sees_skipped, Term read) {
  if (sees_skipped == never) return read;
  const Term value = any_value(target.access.type);
  skipped_reads.push_back({sees_skipped, target.address, value, target.cells});
  return terms_.select(sees_skipped, value, read);
}

Emitter::Target Emitter::locate(const Access& access, const Path& path) {
  const Term address = value(access.address, path);
  Destination destination = destination_of(address, graph_.program(), terms_);
  Target target{access, address, destination.is_cell, std::move(destination.cells),
                path.sources_of(access.address, terms_)};
  if (const Term fails = terms_.both(path.guard, terms_.negation(target.valid)); fails != never) {
    graph_.failures.push_back({graph_.steps.size() - 1, Assert::Kind::OutOfBounds, fails, target.address});
  }
  target.valid = terms_.both(path.guard, target.valid);
  return target;
}

std::optional<EventId> Emitter::add(const EventLabel& label, Term guard, const Path& path) {
  if (guard == never) return std::nullopt;
  if (graph_.events.size() >= limits::events) {
    throw too_many_events(graph_.program(), lowered_.instruction(thread_, at_).origin.span);
  }
  const EventId id(graph_.events.size());
  Event& event = graph_.events.emplace_back(Event{label, thread_, at_, guard});
  event.label.tags.add(Tag::Global, lowered_.covers_all(label.scope));
  depend(Base::Control, path.control, id);
  return id;
}

std::optional<EventId> Emitter::add_access(const EventLabel& label, const Target& target, Term guard,
                                           Term value, const Path& path) {
  const auto id = add(label, terms_.both(target.valid, guard), path);
  if (!id) return id;
  Event& event = graph_.events[*id];
  event.address = target.address;
  event.value = value;
  event.reference = target.access.reference;
  event.cells = target.cells;
  depend(Base::Address, target.sources, id);
  depend(Base::PickAddress, path.picks_of(target.access.address, terms_), id);
  return id;
}

std::optional<EventId> Emitter::add_read(const EventLabel& label, const Target& target, Term guard,
                                         Term value, const Path& path, Sources& reads) {
  const auto id = add_access(label, target, guard, value, path);
  if (!id) return id;
  Variable& variable = graph_.variables[terms_[value].variable()];
  variable.guard = terms_.either(variable.guard, graph_.events[*id].guard);
  variable.events.push_back(*id);
  if (!path.sources.empty()) reads.emplace_back(*id, always);
  return id;
}

void Emitter::depend(Base base, const Sources& sources, std::optional<EventId> event) {
  if (!event) return;
  for (const auto& [read, when] : sources) {
    graph_.order.edges.push_back(
        {base, read, *event, terms_.implies(graph_.events[*event].guard, when) ? always : when});
  }
}

void Emitter::branch_on_operands(const Operation& operation, Path& path) {
  if (const Access* const access = access_of(operation)) path.branch_within(access->address, {}, terms_);
  std::visit(
      Overloaded{[&](const Assign& assign) { path.branch_within(assign.value, {}, terms_); },
                 [&](const Store& store) { path.branch_within(store.value, {}, terms_); },
                 [&](const Update& update) { path.branch_within(update.value, update.target, terms_); },
                 [](const auto&) {}},
      operation);
}

void Emitter::branch_on_accesses(const Sources& reads, std::optional<EventId> write, Path& path) {
  if (labels().branches_on_read) path.control = unite(path.control, reads, terms_);
  if (labels().branches_on_write && write && !path.sources.empty())
    path.control = unite(path.control, {{*write, always}}, terms_);
}

void Emitter::run(const Assign& assign, Path& path) { path.assign(assign, terms_); }

void Emitter::run(const Load& load, Path& path) {
  const Target target = locate(load.access, path);
  const Term skips = sees_skipped(target, path);
  const Term read = new_read(load.access.type);
  Sources reads;
  const auto event = add_read(labels().first.value(), target, terms_.negation(skips), read, path, reads);
  if (event && load.access.mode.mark == Tag::Exclusive) {
    if (std::exchange(has_tried_store_, false)) exclusive_loads_.clear();
    exclusive_loads_.push_back(*event);
  }
  step().result = value_read(target, skips, read);
  branch_on_accesses(reads, std::nullopt, path);
  path.set(load.target, step().result, std::move(reads));
}

void Emitter::run(const Store& store, Path& path) {
  const Target target = locate(store.access, path);
  const Term written = terms_.apply(Op::Cast, store.access.type, value(store.value, path));
  const auto write = add_access(labels().write.value(), target, always, written, path);
  depend(Base::Data, path.sources_of(store.value, terms_), write);
  depend(Base::PickData, path.picks_of(store.value, terms_), write);
  if (!store.reservation || !write) return;
  const auto is_another_write = [&](const Event& event) {
    return event.is_write() && &event != &graph_.events[*write];
  };
  if (exclusive_loads_.size() == 1 &&
      std::none_of(graph_.events.begin() + exclusive_loads_[0], graph_.events.end(), is_another_write)) {
    // On a path that passes this load by, the store pairs with an earlier one.
    const Event& load = graph_.events[exclusive_loads_[0]];
    graph_.events[*write].writes_back = terms_.both(
        terms_.given(load.guard, path.guard), writes_back(terms_, written, load.value, store.access.type));
  }
  if (path.sources.empty()) return;
  depend(Base::ExclusivePair, path.sources[*store.reservation], write);
  path.sources[*store.reservation] = {{*write, always}};
}

void Emitter::run(const Update& update, Path& path) {
  const Target target = locate(update.access, path);
  const Term spurious = update.weak && lowered_.translation().spurious_failures ? choice(path) : never;
  const Term skips = sees_skipped(target, path);
  const Term sees_graph = terms_.negation(skips);
  const Term variable = new_read(update.access.type);
  const Term old = value_read(target, skips, variable);
  path.set(update.target, old);
  const Term matches = update.condition ? terms_.truth(value(*update.condition, path)) : always;
  const Term succeeds = terms_.both(matches, terms_.negation(spurious));
  const Term wanted = terms_.apply(Op::Cast, update.access.type, value(update.value, path));
  if (spurious != never) graph_.assumptions.push_back(terms_.implication(spurious, matches));

  // Where a failed compare-exchange has a label of its own, it is a separate read with no write. Otherwise it
  // is an RMW that writes the old value back.
  const bool fails_apart = labels().failed_read.has_value();
  const Term writes = fails_apart ? succeeds : always;
  Sources reads;
  const auto read =
      add_read(labels().first.value(), target, terms_.both(writes, sees_graph), variable, path, reads);
  const Term written = fails_apart ? wanted : terms_.select(succeeds, wanted, old);
  const auto write =
      add_access(labels().write.value(), target, terms_.both(writes, sees_graph), written, path);
  if (write) {
    graph_.events[*write].partner = read;
    graph_.events[*write].writes_back = writes_back(terms_, written, old, update.access.type);
  }
  // A read that sees a skipped write is no event, so the write of its RMW has no partner.
  if (const auto write_without_read =
          add_access(labels().write.value(), target, terms_.both(writes, skips), written, path))
    graph_.events[*write_without_read].writes_back = writes_back(terms_, written, old, update.access.type);
  if (fails_apart) {
    const Term fails = terms_.both(terms_.negation(succeeds), sees_graph);
    if (const auto failed = add_read(*labels().failed_read, target, fails, variable, path, reads))
      graph_.events[*failed].spurious = spurious;
  }
  path.set(update.target, old, reads);
  const Sources tested = update.condition ? path.deciders_of(*update.condition, terms_) : Sources();
  depend(Base::Data, path.sources_of(update.value, terms_), write);
  depend(fails_apart ? Base::Control : Base::Data, tested, write);
  // A compiler's exclusive pair branches on the comparison, and sets the result on each way.
  const bool is_pair = labels().write.value().is_exclusive();
  const Sources computed_from = is_pair ? Sources() : tested;
  if (is_pair && read) depend(Base::ExclusivePair, {{*read, always}}, write);
  if (lowered_.translation().vocabulary == Vocabulary::Arm)
    depend(Base::PickData, unite(computed_from, path.picks_of(update.value, terms_), terms_), write);
  branch_on_accesses(unite(reads, tested, terms_), write, path);
  if (update.succeeded) path.set(*update.succeeded, succeeds, computed_from);
  step().result = old;
  step().success = succeeds;
}

void Emitter::run(const Fence&, Path& path) {
  if (labels().first) add(*labels().first, path.guard, path);
}

void Emitter::run(const Choose& choose, Path& path) {
  step().result = choose.kind == Choose::Kind::AnyValue      ? any_value(choose.type)
                  : choose.kind == Choose::Kind::ActiveLanes ? any_lanes(path)
                                                             : choice(path);
  path.set(choose.target, step().result);
  if (choose.kind != Choose::Kind::SpuriousFailure) return;
  // A store that fails is no event, so the load before it carries the mark.
  has_tried_store_ = true;
  for (const EventId load : exclusive_loads_)
    graph_.events[load].spurious = terms_.either(graph_.events[load].spurious, step().result);
}

void Emitter::run(const Assert& assertion, Path& path) {
  step().success = terms_.truth(value(assertion.condition, path));
  if (const Term fails = terms_.both(path.guard, terms_.negation(step().success)); fails != never) {
    graph_.failures.push_back({graph_.steps.size() - 1, assertion.kind, fails});
  }
}

// A wait looks at the value, sleeps if it is unchanged, and looks again when woken. Sleeping and being woken
// is an idle iteration, so only the last look has to be in the graph. But an earlier sleep may use up a
// `notify_one`, so up to `Wakeups::most` earlier looks are added too, each of them optional.
void Emitter::run(const Wait& wait, Path& path) {
  const Target target = locate(wait.access, path);
  const Term old = terms_.apply(Op::Cast, wait.access.type, value(wait.old, path));
  Sources reads;
  Path sleeper{.guard = path.guard};
  for (int left = unrolling_.wakeups.most; left > 0; --left) {
    sleeper.guard = terms_.both(sleeper.guard, choice(sleeper));
    const Term seen = new_read(wait.access.type);
    if (const auto read = add_read(labels().first.value(), target, sleeper.guard, seen, path, reads)) {
      graph_.assumptions.push_back(terms_.implication(sleeper.guard, terms_.equal(seen, old)));
      graph_.waiting.sleeps.push_back({*read, sleeper.guard, true});
    }
  }
  step().result = new_read(wait.access.type);
  const Term sees_graph = terms_.negation(sees_skipped(target, path));
  const auto read = add_read(labels().first.value(), target, sees_graph, step().result, path, reads);
  if (!read) return;
  const Term unchanged = terms_.both(graph_.events[*read].guard, terms_.equal(step().result, old));
  graph_.waiting.sleeps.push_back({*read, unchanged, false});
  stop(path, terms_.given(unchanged, path.guard), Fate::Asleep, at_);
  path.control = unite(path.control, reads, terms_);
}

void Emitter::run(const Notify& notify, Path& path) { step().result = value(notify.address, path); }

void Emitter::run(const Lifetime& lifetime, Path& path) { step().result = value(lifetime.address, path); }

}  // namespace fenceline::graph
