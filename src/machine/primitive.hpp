#pragma once

#include <cstdint>
#include <string_view>

namespace fenceline::machine {

/// The functions of `runtime/primitives.h`, and from `Launch` on those of `runtime/gpu_primitives.h`. They
/// have no instructions: the machine that runs the program does what they say.
enum class Primitive : std::uint8_t {
  // clang-format off
  None, Fail, MemoryError, Refuse, Discard, Exit, EndThread, Choose, ByChance, Incomplete, Allocate, Free, New,
  Delete, SizeOf, TryCopy, TryFill, Companion, Thread, NewThread, Send, Receive, Unwind, NoteThrow,
  WaitAtLastRead, NoteSleep, Watch, IsWatched,
  Launch, Enqueue, AfterBoth, Await, HasAwaited, DeviceSymbol, SetReach, ReachOf, NameAfter,
  // clang-format on
};

/// `None` for the symbol of any other function.
Primitive primitive_named(std::string_view symbol);

}  // namespace fenceline::machine
