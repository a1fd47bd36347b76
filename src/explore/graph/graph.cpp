#include "explore/graph/graph.hpp"

namespace fenceline::explore {

Graph::Graph(const Shape& shape)
    : shape_(shape),
      stride_(shape.columns * shape.blocks),
      events_(shape.blocks * slots_in_a_block),
      columns_(events_.size() * stride_),
      first_label_(first_thread_group + shape.threads),
      first_cell_(first_label_ + shape.labels),
      groups_((first_cell_ + shape.cells + 1) * shape.blocks),
      writes_(shape.cells),
      steps_(shape.threads) {
  groups_[0] = block_with(initial_write) | block_with(future_write);
  events_[future_write] = {.rank = UINT32_MAX, .anchor = future_write};
}

void Graph::shelve(Slot slot) {
  unlink(slot);
  shelved_events_.push({slot, events_[slot]});
  Block* const copy = shelved_columns_.extend(stride_);
  const Block* const own = columns(slot);
  for (std::size_t i = 0; i < stride_; ++i) copy[i] = own[i];
}

void Graph::take_back() {
  const auto [slot, event] = shelved_events_.pop();
  events_[slot] = event;
  shelved_columns_.cut(shelved_columns_.size() - stride_);
  const Block* const copy = shelved_columns_.end();
  Block* const own = columns(slot);
  for (std::size_t i = 0; i < stride_; ++i) own[i] = copy[i];
  link(slot);
}

}  // namespace fenceline::explore
