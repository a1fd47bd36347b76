#pragma once

#include <vector>

#include "random/dice.hpp"

namespace fenceline::random {

/// One operation on one of two locations, then a jump if the thread's one register equals `tested`.
struct Instruction {
  /// Those up to `FetchAdd` set the register, and those from `Exchange` to `Store` write.
  enum class Kind {
    Load,
    Exchange,
    CompareExchange,
    Toggle,
    FetchAdd,
    Add,
    Store,
    Wait,
    NotifyOne,
    NotifyAll
  };
  Kind kind = Kind::Load;
  int location = 0;
  int value = 0;
  /// No register ever has this value.
  int tested = -99;
  int target = 0;
};
/// The code of each thread.
using MachineCode = std::vector<std::vector<Instruction>>;

/// Accesses with jumps to anywhere.
MachineCode random_jumps(Dice& dice);
/// Loops that store, or take back what they added, or poll under a lock; and threads that watch them.
MachineCode random_retries(Dice& dice);
/// Threads that sleep in `atomic::wait`, and wake each other.
MachineCode random_sleepers(Dice& dice);

/// As a C++ test, whose states list the registers and then the locations.
std::string text_of(const MachineCode& code);

}  // namespace fenceline::random
