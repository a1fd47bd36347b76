#include "random/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace fenceline::random {

Machine::Machine(Dice& dice) : code_(dice.one_in(4) ? 3 : 2) {
  for (std::vector<Instruction>& body : code_) {
    const int size = 1 + dice.below(5 - code_.size());
    for (int at = 0; at < size; ++at) {
      const auto kind =
          static_cast<Instruction::Kind>(std::array{0, 0, 0, 1, 1, 1, 2, 2, 3, 4}.at(dice.below(10)));
      const bool jumps = kind != Instruction::Kind::Store && !dice.one_in(4);
      body.push_back(
          {kind, dice.below(2), dice.below(2), dice.below(2), jumps ? dice.below(size + 1) : at + 1});
    }
  }
  explore();
  for (std::size_t id = 0; id < nodes_.size(); ++id) reaches_.push_back(reachable_from(static_cast<int>(id)));
}

std::string Machine::text() const {
  constexpr std::array forms = {"r = {0};", "{0} = {1};", "r = {0}.exchange({1});",
                                "r = 1 - {1}; {0}.compare_exchange_strong(r, {1});", "r = {0}.fetch_xor(1);"};
  std::string text = "C++ machine\n{ std::atomic<int> x, y; }\n";
  std::string observed;
  for (std::size_t id = 0; id < code_.size(); ++id) {
    text += fmt::format("P{} {{\n  int r = 0;\n", id);
    for (std::size_t at = 0; at < code_[id].size(); ++at) {
      const Instruction& step = code_[id][at];
      const std::string access = fmt::format(fmt::runtime(forms.at(static_cast<std::size_t>(step.kind))),
                                             "xy"[step.location], step.value);
      text += fmt::format("  L{}: {} if (r == {}) goto L{};\n", at, access, step.tested, step.target);
    }
    text += fmt::format("  L{}:;\n}}\n", code_[id].size());
    observed += fmt::format("{}:r; ", id);
  }
  return text + "locations [" + observed + "x; y]\n";
}

Machine::Node Machine::stepped(Node node, std::size_t thread) const {
  using Kind = Instruction::Kind;
  Thread& self = node.threads[thread];
  const Instruction& step = code_[thread][self.at];
  int& cell = node.memory.at(step.location);
  if (step.kind != Kind::Store) self.value = cell;
  // With two values, a compare-exchange leaves the new one whether or not it succeeds.
  if (step.kind != Kind::Load) cell = step.kind == Kind::Toggle ? 1 - cell : step.value;
  self.at = self.value == step.tested ? step.target : self.at + 1;
  self.started = true;
  node.next.clear();
  return node;
}

void Machine::explore() {
  std::map<std::pair<std::vector<Thread>, std::array<int, 2>>, int> ids;
  const auto id_of = [&](const Node& node) {
    const auto [found, is_new] = ids.try_emplace({node.threads, node.memory}, nodes_.size());
    if (is_new) nodes_.push_back(node);
    return found->second;
  };
  id_of({std::vector<Thread>(code_.size())});
  for (std::size_t id = 0; id < ids.size(); ++id) {
    for (std::size_t thread = 0; thread < code_.size(); ++thread) {
      const bool has_ended = nodes_[id].threads[thread].at == static_cast<int>(code_[thread].size());
      const int next = has_ended ? ended : id_of(stepped(nodes_[id], thread));
      nodes_[id].next.push_back(next);
    }
  }
}

std::vector<bool> Machine::reachable_from(int start) const {
  std::vector<bool> seen(nodes_.size());
  for (std::vector<int> todo = {start}; !todo.empty();) {
    const int id = todo.back();
    todo.pop_back();
    if (id == ended || seen[id]) continue;
    seen[id] = true;
    todo.insert(todo.end(), nodes_[id].next.begin(), nodes_[id].next.end());
  }
  return seen;
}

std::set<State> Machine::final_states() const {
  std::set<State> states;
  for (const Node& node : nodes_) {
    if (std::ranges::any_of(node.next, [](int next) { return next != ended; })) continue;
    State state;
    for (const Thread& thread : node.threads) state.push_back(thread.value);
    state.insert(state.end(), node.memory.begin(), node.memory.end());
    states.insert(state);
  }
  return states;
}

bool Machine::is_promised(const Node& node, std::size_t thread, Scheduler scheduler) {
  const bool started = node.threads[thread].started;
  const bool lowest =
      std::all_of(node.next.begin(), node.next.begin() + thread, [](int next) { return next == ended; });
  const bool later_started = std::any_of(node.threads.begin() + thread, node.threads.end(),
                                         [](const Thread& other) { return other.started; });
  const std::array promised = {true, started, lowest, started || lowest, later_started, false};
  return node.next[thread] != ended && promised.at(static_cast<std::size_t>(scheduler));
}

// Who has started and who has ended is the same all over a strongly connected component. So there is an
// endless run that keeps the promises if some component has a step, and one of each promised thread.
bool Machine::hangs(Scheduler scheduler) const {
  for (std::size_t root = 0; root < nodes_.size(); ++root) {
    std::set<std::size_t> steps;
    for (std::size_t id = 0; id < nodes_.size(); ++id) {
      for (std::size_t thread = 0; thread < code_.size() && reaches_[root][id]; ++thread) {
        if (const int next = nodes_[id].next[thread]; next != ended && reaches_[next][root])
          steps.insert(thread);
      }
    }
    bool keeps_promises = !steps.empty();
    for (std::size_t thread = 0; thread < code_.size(); ++thread)
      keeps_promises =
          keeps_promises && (steps.contains(thread) || !is_promised(nodes_[root], thread, scheduler));
    if (keeps_promises) return true;
  }
  return false;
}

}  // namespace fenceline::random
