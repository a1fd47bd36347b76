#include "random/machine.hpp"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <map>

namespace fenceline::random {

using Kind = Instruction::Kind;

Machine::Machine(MachineCode code) : code_(std::move(code)) {
  std::map<Node, std::size_t> ids;
  const auto id_of = [&](const Node& node) {
    const auto [found, is_new] = ids.try_emplace(node, nodes_.size());
    if (is_new) nodes_.push_back(node);
    return found->second;
  };
  id_of({std::vector<Thread>(code_.size())});
  for (std::size_t id = 0; id < ids.size(); ++id) {
    steps_.emplace_back();
    for (std::size_t thread = 0; thread < code_.size(); ++thread) {
      Node node = nodes_[id];
      if (Thread& self = node.threads[thread]; self.sleeps) {
        self = {self.at, self.value, true};
        id_of(node);
      } else if (!has_ended(node, thread)) {
        for (const Node& next : stepped(node, thread)) steps_.back().push_back({thread, id_of(next)});
      }
    }
  }
}

bool Machine::has_ended(const Node& node, std::size_t thread) const {
  return node.threads[thread].at == std::ssize(code_[thread]);
}

bool Machine::have_all_ended(const Node& node) const {
  for (std::size_t thread = 0; thread < code_.size(); ++thread) {
    if (!has_ended(node, thread)) return false;
  }
  return true;
}

std::vector<Machine::Node> Machine::stepped(Node node, std::size_t thread) const {
  Thread& self = node.threads[thread];
  const Instruction& step = code_[thread][self.at];
  int& cell = node.memory.at(step.location);
  self.started = true;
  self.sleeps = step.kind == Kind::Wait && cell == step.value;
  if (self.sleeps) return {node};
  if (step.kind <= Kind::FetchAdd) self.value = cell;
  if (step.kind > Kind::Load && step.kind <= Kind::Store) {
    // With two values, a compare-exchange leaves the new one whether or not it succeeds.
    const bool adds = step.kind == Kind::FetchAdd || step.kind == Kind::Add;
    cell = step.kind == Kind::Toggle ? cell ^ 1 : adds ? cell + step.value : step.value;
    for (std::size_t other = 0; other < code_.size(); ++other) {
      Thread& sleeper = node.threads[other];
      if (sleeper.sleeps && code_[other][sleeper.at].location == step.location)
        sleeper.overtaken_by |= 1U << thread;
    }
  }
  self.at = self.value == step.tested ? step.target : self.at + 1;
  return step.kind >= Kind::NotifyOne ? notified(node, thread, step) : std::vector{node};
}

// Each notification comes right after a write of its own thread, so the sleepers that it is due to are those
// that this thread has overtaken.
std::vector<Machine::Node> Machine::notified(const Node& node, std::size_t thread,
                                             const Instruction& step) const {
  std::vector<Node> one_woken;
  Node all_woken = node;
  for (std::size_t other = 0; other < code_.size(); ++other) {
    const Thread& sleeper = node.threads[other];
    if ((sleeper.overtaken_by >> thread & 1) == 0 || code_[other][sleeper.at].location != step.location)
      continue;
    all_woken.threads[other] =
        one_woken.emplace_back(node).threads[other] = {sleeper.at, sleeper.value, true};
  }
  return step.kind == Kind::NotifyAll || one_woken.empty() ? std::vector{all_woken} : one_woken;
}

std::set<State> Machine::final_states() const {
  std::set<State> states;
  for (const Node& node : nodes_) {
    if (!have_all_ended(node)) continue;
    State state;
    for (const Thread& thread : node.threads) state.push_back(thread.value);
    state.insert(state.end(), node.memory.begin(), node.memory.end());
    states.insert(state);
  }
  return states;
}

bool Machine::is_promised(const Node& node, std::size_t thread, Scheduler scheduler) const {
  const bool started = node.threads[thread].started;
  bool lowest = true;
  for (std::size_t other = 0; other < thread; ++other) lowest = lowest && has_ended(node, other);
  const bool later_started = std::any_of(node.threads.begin() + thread, node.threads.end(),
                                         [](const Thread& other) { return other.started; });
  const std::array promised = {true, started, lowest, started || lowest, later_started, false};
  return !has_ended(node, thread) && !node.threads[thread].sleeps &&
         promised.at(static_cast<std::size_t>(scheduler));
}

// Who has started and who has ended is the same all over a strongly connected component. So there is an
// endless run that keeps the promises if some component has a step, and one of each promised thread.
bool Machine::hangs(Scheduler scheduler) const {
  boost::adjacency_list<> graph(nodes_.size());
  for (std::size_t id = 0; id < nodes_.size(); ++id) {
    if (steps_[id].empty() && !have_all_ended(nodes_[id])) return true;
    for (const Step& step : steps_[id]) boost::add_edge(id, step.to, graph);
  }
  std::vector<std::size_t> component(nodes_.size());
  std::vector<std::set<std::size_t>> stepping(boost::strong_components(graph, component.data()));
  for (std::size_t id = 0; id < nodes_.size(); ++id) {
    for (const Step& step : steps_[id]) {
      if (component[step.to] == component[id]) stepping[component[id]].insert(step.thread);
    }
  }
  for (std::size_t id = 0; id < nodes_.size(); ++id) {
    const std::set<std::size_t>& threads = stepping[component[id]];
    bool keeps_promises = !threads.empty();
    for (std::size_t thread = 0; thread < code_.size(); ++thread)
      keeps_promises =
          keeps_promises && (threads.contains(thread) || !is_promised(nodes_[id], thread, scheduler));
    if (keeps_promises) return true;
  }
  return false;
}

}  // namespace fenceline::random
