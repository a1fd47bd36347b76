#include "execution/defects.hpp"

#include <algorithm>

namespace fenceline {
namespace {

using Event = Execution::Event;

bool reads_match_sources(const Execution& execution) {
  return std::ranges::all_of(execution.events, [&](const Event& event) {
    if (!event.is_read() || !event.source) return event.is_read() == event.source.has_value();
    const Event& write = execution.events[*event.source];
    return write.is_write() && write.address == event.address && wrap(write.value, event.type) == event.value;
  });
}

bool is_strict_order(const BitMatrix& order) {
  bool holds = true;
  order.for_each([&](std::size_t from, std::size_t to) {
    holds = holds && from != to && order.row(to).within(order.row(from));
  });
  return holds;
}

/// Given that coherence is a strict order: it relates only writes to one location, with the initial write
/// first. Counting its pairs is then enough to tell whether it is total.
bool coherence_relates_the_right_pairs(const Execution& execution, bool is_total) {
  const std::vector<Event>& events = execution.events;
  bool are_right = true;
  std::size_t pairs = 0;
  std::size_t pairs_if_total = 0;
  std::size_t later_writes = 0;
  std::size_t after_initial_writes = 0;
  for (std::size_t id = 0; id < events.size(); ++id) {
    const Event& first = events[id];
    std::size_t successors = 0;
    for_each_bit(execution.coherence.row(id), [&](std::size_t later) {
      const Event& second = events[later];
      are_right = are_right && first.is_write() && second.is_write() && second.thread &&
                  first.address == second.address;
      ++successors;
    });
    pairs += successors;
    if (first.thread) {
      later_writes += static_cast<std::size_t>(first.is_write());
    } else {
      after_initial_writes += successors;
      pairs_if_total += successors * (successors + 1) / 2;
    }
  }
  return are_right && after_initial_writes == later_writes && (!is_total || pairs == pairs_if_total);
}

/// The fence order relates each two seq_cst fences that are in each other's scope, and nothing else.
bool fences_are_ordered(const Execution& execution) {
  const TestLayout& layout = *execution.layout;
  // Elsewhere it is an order that the model asks for, and has axioms about.
  if (!is_of_gpu(layout.vocabulary)) return true;
  const BitMatrix& order = execution.fence_order;
  const auto is_ordered_fence = [&](const Event& event) {
    return event.label.tags.has(Tag::Fence) && event.label.tags.has(Tag::SeqCst);
  };
  std::size_t ordered = 0;
  for (std::size_t b = 0; b < execution.events.size(); ++b) {
    const Event& second = execution.events[b];
    for (std::size_t a = 0; a < b && is_ordered_fence(second); ++a) {
      const Event& first = execution.events[a];
      const auto has_both = [&](Scope scope) {
        return layout.together(*first.thread, *second.thread, scope);
      };
      if (!is_ordered_fence(first) || !has_both(first.label.scope) || !has_both(second.label.scope)) continue;
      if (!order.has(a, b) && !order.has(b, a)) return false;
      ++ordered;
    }
  }
  if (ordered == 0) return order.empty();
  return ordered == order.count() && (ordered < 2 || is_strict_order(order.closure()));
}

/// The final value of a cell is that of a write that no other follows in coherence.
bool final_values_are_last(const Execution& execution) {
  for (std::size_t i = 0; i < execution.observed.size(); ++i) {
    const TestLayout::Observed& observed = execution.layout->observed[i];
    bool is_supplied = observed.thread.has_value();
    for (std::size_t id = 0; id < execution.events.size() && !is_supplied; ++id) {
      const Event& write = execution.events[id];
      is_supplied = write.address == observed.address && write.is_write() &&
                    wrap(write.value, observed.type) == execution.observed[i] &&
                    execution.coherence.count(id) == 0;
    }
    if (!is_supplied) return false;
  }
  return true;
}

}  // namespace

std::optional<std::string_view> defect_of(const Execution& execution, bool total_coherence) {
  if (!reads_match_sources(execution)) return "a read differs from its source";
  if (!is_strict_order(execution.coherence) || !coherence_relates_the_right_pairs(execution, total_coherence))
    return "coherence is not an order of the writes to each location";
  if (!fences_are_ordered(execution)) return "the seq_cst fences have no order";
  if (!final_values_are_last(execution)) return "a final value is not that of a last write";
  return std::nullopt;
}

}  // namespace fenceline
