#pragma once

#include <fenceline/options.hpp>
#include <fenceline/result.hpp>

#include <set>

#include "random/dice.hpp"

namespace fenceline::random {

/// A program with loops, and its meaning under sequential consistency by a plain search of interleavings. It
/// shares nothing with the checker. Each thread has one register, and there are two locations.
class Machine {
 public:
  explicit Machine(Dice& dice);

  /// As a C++ test, whose states list the registers and then the locations.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::set<State> final_states() const;
  [[nodiscard]] bool hangs(Scheduler scheduler) const;

 private:
  /// One access, then a jump if the register equals `tested`.
  struct Instruction {
    enum class Kind { Load, Store, Exchange, CompareExchange, Toggle };
    Kind kind = Kind::Load;
    int location = 0;
    int value = 0;
    int tested = 0;
    int target = 0;
  };
  struct Thread {
    int at = 0;
    int value = 0;
    bool started = false;
    friend auto operator<=>(const Thread&, const Thread&) = default;
  };
  struct Node {
    std::vector<Thread> threads;
    std::array<int, 2> memory{};
    /// The node that a step of each thread leads to, or `ended`.
    std::vector<int> next;
  };
  static constexpr int ended = -1;

  void explore();
  [[nodiscard]] Node stepped(Node node, std::size_t thread) const;
  [[nodiscard]] std::vector<bool> reachable_from(int start) const;
  static bool is_promised(const Node& node, std::size_t thread, Scheduler scheduler);

  std::vector<std::vector<Instruction>> code_;
  std::vector<Node> nodes_;
  std::vector<std::vector<bool>> reaches_;
};

}  // namespace fenceline::random
