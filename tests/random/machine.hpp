#pragma once

#include <fenceline/options.hpp>
#include <fenceline/result.hpp>

#include <set>

#include "random/machine_code.hpp"

namespace fenceline::random {

/// The meaning of a program with loops under sequential consistency, by a plain search of interleavings. It
/// shares nothing with the checker.
class Machine {
 public:
  explicit Machine(MachineCode code);

  /// The registers, and then the locations.
  [[nodiscard]] std::set<State> final_states() const;
  [[nodiscard]] bool hangs(Scheduler scheduler) const;

 private:
  struct Thread {
    int at = 0;
    int value = 0;
    bool started = false;
    bool sleeps = false;
    /// A bit for each thread that has written its location since it fell asleep.
    unsigned overtaken_by = 0;
    friend auto operator<=>(const Thread&, const Thread&) = default;
  };
  struct Node {
    std::vector<Thread> threads;
    std::array<int, 2> memory{};
    friend auto operator<=>(const Node&, const Node&) = default;
  };
  /// A step that is sure to be possible: any but waking for no reason.
  struct Step {
    std::size_t thread = 0;
    std::size_t to = 0;
  };

  [[nodiscard]] bool has_ended(const Node& node, std::size_t thread) const;
  [[nodiscard]] bool have_all_ended(const Node& node) const;
  [[nodiscard]] std::vector<Node> stepped(Node node, std::size_t thread) const;
  [[nodiscard]] std::vector<Node> notified(const Node& node, std::size_t thread,
                                           const Instruction& step) const;
  [[nodiscard]] bool is_promised(const Node& node, std::size_t thread, Scheduler scheduler) const;

  MachineCode code_;
  std::vector<Node> nodes_;
  /// From each node.
  std::vector<std::vector<Step>> steps_;
};

}  // namespace fenceline::random
