#include "execution/relations.hpp"

#include <algorithm>
#include <numeric>

namespace fenceline {
namespace {

using Event = Execution::Event;

/// Relates the events that have equal keys. An event whose key is unset is related to none.
template <typename KeyOf>
void add_equivalence(const Execution& execution, BitMatrix& result, const KeyOf& key_of) {
  using Key = typename std::invoke_result_t<KeyOf, const Event&>::value_type;
  std::vector<std::pair<Key, std::size_t>> keyed;
  keyed.reserve(execution.events.size());
  for (std::size_t id = 0; id < execution.events.size(); ++id) {
    if (const auto key = key_of(execution.events[id])) keyed.emplace_back(*key, id);
  }
  result.add_equal_keys(std::move(keyed));
}

void add_program_order(const Execution& execution, BitMatrix& result) {
  for (const Execution::Thread& thread : execution.threads) {
    for (std::size_t next = thread.end_event; next-- > thread.first_event + 1;) {
      result.add_row(next - 1, result, next);
      result.add(next - 1, next);
    }
  }
  for (const auto& [first, second] : execution.unsequenced) result.remove(first, second);
}

void add_reads_from(const Execution& execution, BitMatrix& result) {
  for (std::size_t id = 0; id < execution.events.size(); ++id) {
    if (const std::optional<std::size_t> write = execution.events[id].source) result.add(*write, id);
  }
}

void add_observed(const Execution& execution, BitMatrix& result) {
  for (std::size_t id = 0; id < execution.events.size(); ++id) {
    const Event& event = execution.events[id];
    const auto is_its_cell = [&](const TestLayout::Observed& one) {
      return !one.thread && one.address == event.address;
    };
    if (!event.thread && std::ranges::any_of(execution.layout->observed, is_its_cell)) result.add(id, id);
  }
}

/// Only the events of threads, since the engines number initial writes differently.
void add_numbering(const Execution& execution, BitMatrix& result) {
  for (std::size_t id = 0; id < execution.events.size() && execution.events[id].thread; ++id) {
    for (std::size_t earlier = 0; earlier < id; ++earlier) result.add(earlier, id);
  }
}

void add_same_group(const Execution& execution, Scope scope, BitMatrix& result) {
  add_equivalence(execution, result, [&](const Event& event) {
    return event.thread ? std::optional(execution.layout->group(*event.thread, scope)) : std::nullopt;
  });
}

/// The pairs in which the scope of each event includes the thread of the other.
void add_in_scope(const Execution& execution, BitMatrix& result) {
  BitMatrix reaches(execution.events.size());
  for (std::size_t id = 0; id < execution.events.size(); ++id) {
    const Event& event = execution.events[id];
    for (std::size_t other = 0; other < execution.threads.size() && event.thread; ++other) {
      if (!execution.layout->together(*event.thread, ThreadId(other), event.label.scope)) continue;
      const Execution::Thread& thread = execution.threads[other];
      for (std::size_t to = thread.first_event; to < thread.end_event; ++to) reaches.add(id, to);
    }
  }
  result.assign_inverse(reaches);
  result &= reaches;
}

void add_system_synchronization(const Execution& execution, BitMatrix& result) {
  for (const auto& [first, second] : execution.layout->system_synchronized) {
    const Execution::Thread& earlier = execution.threads[first];
    const Execution::Thread& later = execution.threads[second];
    for (std::size_t from = earlier.first_event; from < earlier.end_event; ++from) {
      for (std::size_t to = later.first_event; to < later.end_event; ++to) result.add(from, to);
    }
  }
}

/// The relations that only the vocabularies of GPUs have.
void add_scoped_relation(const Execution& execution, Base base, BitMatrix& result) {
  if (base == Base::InScope) add_in_scope(execution, result);
  if (base == Base::SameSubgroup) add_same_group(execution, Scope::Subgroup, result);
  if (base == Base::SameWorkgroup) add_same_group(execution, Scope::Workgroup, result);
  if (base == Base::SameQueueFamily) add_same_group(execution, Scope::QueueFamily, result);
  if (base == Base::SystemSynchronizes) add_system_synchronization(execution, result);
}

}  // namespace

void assign_set(const Execution& execution, Tag tag, BitMatrix& result) {
  result.reset(execution.events.size());
  for (std::size_t id = 0; id < execution.events.size(); ++id) {
    if (execution.events[id].label.tags.has(tag)) result.add(id, id);
  }
}

void assign_relation(const Execution& execution, Base base, BitMatrix& result) {
  result.reset(execution.events.size());
  switch (base) {
    case Base::ReadsFrom:
      return add_reads_from(execution, result);
    case Base::Coherence:
      result = execution.coherence;
      return;
    case Base::FenceOrder:
      result = execution.fence_order;
      return;
    case Base::ProgramOrder:
      return add_program_order(execution, result);
    case Base::SameLocation:
      return add_equivalence(execution, result, [](const Event& event) {
        const bool has_location = event.is_access() || event.label.tags.has(Tag::SyncSrcu);
        return has_location ? std::optional(event.address) : std::nullopt;
      });
    case Base::SameReference:
      return add_equivalence(execution, result, [](const Event& event) {
        return event.is_access() ? std::optional(std::pair(event.address, event.reference)) : std::nullopt;
      });
    case Base::SameThread:
      // Each initial write is a thread of its own.
      for (std::size_t id = 0; id < execution.events.size(); ++id) result.add(id, id);
      return add_equivalence(execution, result, [](const Event& event) { return event.thread; });
    case Base::Rmw:
      for (std::size_t id = 0; id < execution.events.size(); ++id) {
        const Event& write = execution.events[id];
        if (write.partner && !write.label.is_exclusive()) result.add(*write.partner, id);
      }
      return;
    case Base::Address:
    case Base::Data:
    case Base::Control:
    case Base::RealDependency:
    case Base::Barrier:
    case Base::Awaited:
    case Base::ExclusivePair:
    case Base::PickAddress:
    case Base::PickData:
      for (const Execution::Edge& edge : execution.edges) {
        if (edge.base == base) result.add(edge.from, edge.to);
      }
      return;
    case Base::SameValue:
      return add_equivalence(execution, result, [](const Event& event) {
        return event.is_access() ? std::optional(event.value) : std::nullopt;
      });
    case Base::Observed:
      return add_observed(execution, result);
    case Base::Numbering:
      return add_numbering(execution, result);
    case Base::InScope:
    case Base::SameSubgroup:
    case Base::SameWorkgroup:
    case Base::SameQueueFamily:
    case Base::SystemSynchronizes:
      if (is_of_gpu(execution.layout->vocabulary)) add_scoped_relation(execution, base, result);
      return;
  }
}

bool differ_only_in_choices(const Execution& first, const Execution& second) {
  const auto are_alike = [](const Event& a, const Event& b) {
    return a.label == b.label && a.thread == b.thread && a.address == b.address &&
           a.reference == b.reference && a.partner == b.partner;
  };
  return first.layout == second.layout && std::ranges::equal(first.events, second.events, are_alike) &&
         first.edges == second.edges && first.unsequenced == second.unsequenced;
}

}  // namespace fenceline
