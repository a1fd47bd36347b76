#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "machine/process/objects.hpp"

namespace fenceline::machine {

/// Follows what a traced process reads, through its registers and its plain memory, to the accesses that
/// depend on it. These are the dependencies that a CPU sees in code that no optimiser has touched.
///
/// Each `Word` carries its `Flow`, so calls and stops need no care.
class Flows {
 public:
  /// A read that a value is computed from.
  struct Source {
    /// An index into the thread's actions.
    std::uint32_t action = 0;
    /// It only decides a comparison, or which of two values is taken.
    bool only_picks = false;

    friend auto operator<=>(const Source&, const Source&) = default;
  };

  /// A step; or else, of a watched object, an access that is no step or an end of its life.
  struct Action {
    enum class Kind : std::uint8_t { Step, Read, Write, Birth, Death };
    Kind kind = Kind::Step;
    Spot spot;
    Flow address = 0;
    Flow data = 0;
    /// Of the branches so far; and of the addresses of the accesses so far that have been no steps.
    Flow control = 0;
    Flow earlier_addresses = 0;
    /// Where it touches a watched object, or 0. An end of a life has no size.
    Address place = 0;
    std::size_t size = 0;
    /// Orders the actions of all threads as they were run.
    std::uint64_t time = 0;
  };

  /// Without `can_pick`, a comparison is arithmetic, and a choice between two values is a branch.
  Flows(const Image& image, std::size_t threads, bool can_pick, std::set<Address> watched_objects);

  [[nodiscard]] const std::vector<Action>& actions(std::size_t thread) const {
    return threads_[thread].actions;
  }
  [[nodiscard]] const std::vector<Source>& sources(Flow flow) const { return sets_[flow]; }

  // The process calls the rest.
  /// A thread starts, or goes on from a stop.
  void enter(std::size_t thread);
  /// Forgets what it has done since.
  void take_back();
  /// It is about to run an instruction.
  void begin(const Spot& spot, std::span<Word> registers);
  /// That instruction takes a step; or in a spin, finds what an earlier step has found.
  void take_step(std::uint32_t step, bool reads);
  void repeat_step(std::uint32_t step, bool reads);
  /// That instruction uses an object that can die; copies or fills plain memory; or begins or ends a life.
  void use(Address address, std::size_t size, bool writes, bool is_cell);
  void copy(Address target, std::optional<Address> source, std::uint64_t size);
  void change_life(Address object, Action::Kind kind);

 private:
  /// How far a thread has got.
  struct Progress {
    /// The instruction that it is in, and what the actions of that have in common.
    const Instruction* instruction = nullptr;
    Action action;
    Address address = 0;
    Flow result = 0;
    bool has_stepped = false;
  };
  struct Thread {
    Progress now;
    std::vector<Action> actions;
    /// By byte of plain memory.
    std::map<Address, Flow> memory;
    /// What it takes to go back to its last stop.
    Progress at_stop;
    std::size_t actions_at_stop = 0;
    std::vector<std::pair<Address, Flow>> overwritten;
  };

  Flow flow_of(std::vector<Source> sources);
  Flow unite(Flow first, Flow second);
  Flow picked(Flow flow);
  Flow add_action(const Action& action);
  void set_byte(Address address, Flow flow);
  [[nodiscard]] std::vector<std::pair<Address, Flow>> bytes_in(Address first, std::uint64_t size) const;
  [[nodiscard]] bool is_a_check(std::uint32_t branch) const;
  Flow result_of(const Instruction& instruction, std::span<const Word> registers);
  void finish(std::span<Word> registers);
  void finish_plain_access();

  const Image& image_;
  const bool can_pick_;
  const std::set<Address> watched_objects_;
  std::vector<Thread> threads_;
  Thread* own_ = nullptr;
  std::uint64_t time_ = 0;
  /// By `Flow`, each sorted.
  std::vector<std::vector<Source>> sets_ = {{}};
  std::map<std::vector<Source>, Flow> known_;
  std::unordered_map<std::uint64_t, Flow> unions_;
};

}  // namespace fenceline::machine
