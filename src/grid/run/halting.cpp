// A scheduler may never start some threads, or never run them again. That matters only if one of them writes
// what another waits for. So the option to halt a thread is added once it has been seen to do so.

#include "grid/run/machine.hpp"

namespace fenceline::grid {
namespace {

bool may_never_start(Scheduler scheduler) {
  return scheduler == Scheduler::Obe || scheduler == Scheduler::HsaObe || scheduler == Scheduler::Lobe;
}
bool may_preempt(Scheduler scheduler) {
  return scheduler == Scheduler::Hsa || scheduler == Scheduler::Unfair;
}

}  // namespace

/// Of the cluster that is about to start.
bool Machine::halts_cluster(Index id, Index cluster) {
  Task& task = state_.tasks[id];
  if (!may_never_start(plan_.promises.workgroups) || task.launch->is_cooperative) return false;
  // One that starts promises progress to all below it.
  if (task.has_halted && plan_.promises.workgroups == Scheduler::Lobe) return true;
  state_.clusters[cluster].choice = state_.choices;
  const bool halts = choose(1).is_added;
  task.has_halted |= halts;
  return halts;
}

void Machine::halt_subgroups(const Group& group) {
  if (!may_never_start(plan_.promises.subgroups)) return;
  bool halts = false;
  for (const Index id : group.threads) {
    Thread& thread = state_.threads[id];
    if (thread.lane == 0 && !(halts && plan_.promises.subgroups == Scheduler::Lobe)) {
      state_.subgroups[thread.subgroup].choice = state_.choices;
      halts = choose(1).is_added;
    }
    if (halts) thread.status = Status::Halted;
  }
}

bool Machine::halts_before_write(Index& choice) {
  choice = none;
  if (self_->group == none || self_->is_copy() ||
      !(may_preempt(plan_.promises.workgroups) || may_preempt(plan_.promises.subgroups)))
    return false;
  choice = state_.choices;
  return choose(1).is_added;
}

/// The thread that runs would wait on `overwritten`, but for `write`.
void Machine::note_rescuer(Index write, Index overwritten) {
  const Thread& writer = state_.threads[log_.events[write].spot.thread];
  if (writer.group == none || self_->group == none || writer.subgroup == self_->subgroup) return;
  const Access& access = log_.access(write);
  // Any of the updates that were taken in one order could be the one that is missing.
  if (const Index next = log_.successor_of(log_.cells[access.cell], write); access.is_partial && next != none)
    note_rescuer(next, overwritten);
  if (writer.group == self_->group) {
    if (may_preempt(plan_.promises.subgroups)) choices_.add_option(access.choice);
    choices_.add_option(state_.subgroups[writer.subgroup].choice);
    return;
  }
  if (may_preempt(plan_.promises.workgroups) && !state_.tasks[writer.task].launch->is_cooperative)
    choices_.add_option(access.choice);
  const Index id = state_.groups[writer.group].cluster;
  const Cluster& cluster = state_.clusters[id];
  const bool must_have_started =
      id == state_.groups[self_->group].cluster ||
      std::ranges::any_of(cluster.signs_of_life, [&](const auto& sign) {
        const Index number = sign.first;
        return self_->causes.has(number) ||
               (overwritten != none && log_.access(overwritten).causes.has(number));
      });
  if (!must_have_started) choices_.add_option(cluster.choice);
}

}  // namespace fenceline::grid
