// Asks whether a compiler may swap two accesses: it may if that adds no outcome. The tests are built in code.

#include <fenceline/fenceline.hpp>

#include <iostream>
#include <map>
#include <set>
#include <string>

namespace {

using fenceline::build::Order;

enum class Swap { Nothing, Stores, Loads };

/// One thread stores data and then a flag. Another thread loads the flag and then the data.
fenceline::Test message_passing(Order store_order, Order load_order, Swap swap) {
  fenceline::build::TestBuilder test("message-passing");
  const auto data = test.location("data");
  const auto flag = test.location("flag");
  auto writer = test.thread();
  if (swap != Swap::Stores) writer.store(data, 1, Order::Relaxed);
  writer.store(flag, 1, store_order);
  if (swap == Swap::Stores) writer.store(data, 1, Order::Relaxed);

  // A register with a name keeps it when its load moves, so that the states of two tests can be compared.
  auto reader = test.thread();
  const auto load_data = [&] { test.observe(reader.local("value", reader.load(data, Order::Relaxed))); };
  if (swap == Swap::Loads) load_data();
  test.observe(reader.local("seen", reader.load(flag, load_order)));
  if (swap != Swap::Loads) load_data();
  return test.build();
}

/// Each final state, as the value of each variable by its name.
std::set<std::map<std::string, std::string>> outcomes(const fenceline::Test& test) {
  const fenceline::Result result = fenceline::check(test, fenceline::Model::builtin("cpp20"));
  if (!result.states_complete) throw fenceline::Error("the states could not all be listed");
  std::set<std::map<std::string, std::string>> all;
  for (const fenceline::State& state : result.states) {
    std::map<std::string, std::string> values;
    for (std::size_t i = 0; i < state.size(); ++i)
      values[result.variables[i].name] = result.value_text(state, i);
    all.insert(values);
  }
  return all;
}

void try_swap(const char* description, Order store_order, Order load_order, Swap swap) {
  const auto before = outcomes(message_passing(store_order, load_order, Swap::Nothing));
  std::cout << description;
  bool adds = false;
  for (const auto& outcome : outcomes(message_passing(store_order, load_order, swap))) {
    if (before.contains(outcome)) continue;
    adds = true;
    std::cout << " adds";
    for (const auto& [name, value] : outcome) std::cout << ' ' << name << '=' << value;
  }
  std::cout << (adds ? "\n" : " adds nothing\n");
}

}  // namespace

int main() {
  try_swap("sinking a store below a relaxed store", Order::Relaxed, Order::Acquire, Swap::Stores);
  try_swap("sinking a store below a release store", Order::Release, Order::Acquire, Swap::Stores);
  try_swap("hoisting a load above a relaxed load", Order::Release, Order::Relaxed, Swap::Loads);
  try_swap("hoisting a load above an acquire load", Order::Release, Order::Acquire, Swap::Loads);
}
