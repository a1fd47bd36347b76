#include "explore/search/chances.hpp"

namespace fenceline::explore {

// It runs the thread ahead, and takes that back. The runtime may give a lock back on the way, and then takes
// it again, which in the end succeeds. Any other step could turn out in several ways.
bool is_wasted_chance(State& state, std::size_t thread) {
  machine::Thread& running = state.threads[thread];
  const machine::Stop before = running.now();
  const std::size_t steps = running.steps();
  const std::uint64_t work = running.work();
  running.resume({1});
  for (const Opcode op : {Opcode::Store, Opcode::CompareExchange, Opcode::FinishUpdate}) {
    if (running.now().op != op ||
        !state.process->is_in_the_runtime(state.process->spot_of(thread, running.steps())))
      break;
    if (op != Opcode::Store && running.now().cell != running.stop(steps + 1).cell) break;
    running.resume({running.now().value});
  }
  const machine::Stop& end = running.now();
  // After the lock it may have read what another thread could have changed by then.
  const bool is_wasted =
      end.ending == machine::Stop::Ending::Wasted && end.failures == before.failures &&
      end.exposures == (running.steps() == steps + 1 ? before : running.stop(running.steps() - 1)).exposures;
  while (running.steps() > steps) running.undo();
  state.work += 2 * (running.work() - work);
  return is_wasted;
}

}  // namespace fenceline::explore
