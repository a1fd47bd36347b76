// Asks whether a compiler may swap two stores: it may if that adds no outcome. The tests are built in code.

#include <fenceline/fenceline.hpp>

#include <algorithm>
#include <iostream>

namespace {

using fenceline::build::Order;

/// One thread stores data and then a flag, or the reverse. Another thread looks at both.
fenceline::Test message_passing(Order flag_order, bool swapped) {
  fenceline::build::TestBuilder test("message-passing");
  const auto data = test.location("data");
  const auto flag = test.location("flag");
  auto writer = test.thread();
  if (!swapped) writer.store(data, 1, Order::Relaxed);
  writer.store(flag, 1, flag_order);
  if (swapped) writer.store(data, 1, Order::Relaxed);
  auto reader = test.thread();
  test.observe(reader.load(flag, Order::Acquire));
  test.observe(reader.load(data, Order::Relaxed));
  return test.build();
}

void try_swap(const char* name, Order flag_order) {
  const auto model = fenceline::Model::builtin("cpp20");
  const fenceline::Result before = fenceline::check(message_passing(flag_order, false), model);
  const fenceline::Result after = fenceline::check(message_passing(flag_order, true), model);
  std::cout << "sinking a store below a " << name << " store";
  bool adds = false;
  for (const fenceline::State& state : after.states) {
    if (std::ranges::binary_search(before.states, state)) continue;
    adds = true;
    std::cout << " adds";
    for (std::size_t i = 0; i < state.size(); ++i) {
      std::cout << ' ' << after.variables[i].name << '=' << after.value_text(state, i);
    }
  }
  std::cout << (adds ? "\n" : " adds nothing\n");
}

}  // namespace

int main() {
  try_swap("relaxed", Order::Relaxed);
  try_swap("release", Order::Release);
}
