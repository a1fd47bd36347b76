// The search builds no cycle of causes. Under a rule against thin air, an execution with such a cycle has a
// read that the next write on the cycle does not really depend on. If that read takes an older value, the
// rest of the cycle still happens. So the search meets a load-buffering race: a read that is a cause of a
// write to its cell, where the model would let it read that write.
//
// The next search lets that thread guess the write's value at that cell. It keeps an execution if a write
// then comes out with that value, and the model allows the whole (see `leaves/guesses.cpp`). Guesses may lead
// to more races, so searches follow each other (see `Proofs::has_all_guesses`).
//
// With the older value, the thread may take another path to the same write, and pass a fence on it that the
// cycle does not pass. So the test for a race does not trust an ordering that depends on what was read. If
// the other path can hide the race altogether, the search proves nothing: see `hidden_cycles.cpp`.

#include "explore/search/load_buffering.hpp"

#include <numeric>

#include "machine/constants.hpp"
#include "machine/flow.hpp"

namespace fenceline::explore {
namespace {

int strength_of(const EventLabel& label) {
  if (label.tags.has(Tag::NonAtomic)) return 0;
  if (label.tags.has(Tag::Relaxed)) return 1;
  return label.tags.has(Tag::SeqCst) ? 3 : 2;
}

class Relabeller {
 public:
  Relabeller(machine::Code& code, const Deadline& deadline)
      : code_(code), deadline_(deadline), weakened_(code.labels.size()) {
    std::iota(weakened_.begin(), weakened_.end(), 0);
  }

  std::vector<LabelId> run() {
    for (std::size_t index = 0; index < code_.functions.size(); ++index) {
      machine::Function& function = code_.functions[index];
      const machine::Influence influence(function);
      constants_.clear();
      std::vector<std::pair<std::size_t, int>> doubts;
      for (std::size_t at = 0; at < function.code.size(); ++at) {
        if (!is_event(function.code[at].op) || function.code[at].op == Opcode::Arrive) continue;
        const int least = least_strength(index, influence, at);
        if (least < strength(function.code[at].label)) doubts.emplace_back(at, least);
      }
      for (const auto& [at, least] : doubts) {
        machine::Instruction& instruction = function.code[at];
        instruction.label = doubtful(instruction.label, least);
        if (instruction.op == Opcode::CompareExchange && least < strength(instruction.failed_label))
          instruction.failed_label = doubtful(instruction.failed_label, least);
      }
    }
    return std::move(weakened_);
  }

 private:
  [[nodiscard]] int strength(LabelId label) const { return strength_of(code_.labels[label]); }

  /// Of what may happen in place of an instruction.
  int least_strength(std::size_t index, const machine::Influence& influence, std::size_t at) {
    const std::vector<machine::Instruction>& code = code_.functions[index].code;
    const machine::Instruction& own = code[at];
    int least = strength(own.label);
    if (own.op == Opcode::Fence) return influence.may_be_skipped(at) ? 1 : least;
    if (own.op == Opcode::CompareExchange && influence.has_varying_operands(at))
      least = std::min(least, strength(own.failed_label));
    const bool writes = is_write(own.op);
    if (!influence.may_be_skipped(at) && !(writes && influence.has_varying_operands(at))) return least;
    deadline_.spend(code.size());
    for (std::size_t other_at = 0; other_at < code.size(); ++other_at) {
      const machine::Instruction& other = code[other_at];
      if (!is_access(other.op) || is_write(other.op) != writes || other.type.bytes() != own.type.bytes())
        continue;
      // A store that is always made, and always the same, stands in for no other.
      if (other.op == Opcode::Store && !influence.may_be_skipped(other_at) &&
          !influence.has_varying_operands(other_at))
        continue;
      const bool may_fail =
          other.op == Opcode::CompareExchange && !code_.functions[index].sites[other_at].is_retried;
      const int its = strength(may_fail ? other.failed_label : other.label);
      if (its < least && may_stand_in(index, at, other_at, its == 0)) least = its;
    }
    return least;
  }

  /// An atomic and a plain access through computed addresses are taken to be to different members of a
  /// struct.
  bool may_stand_in(std::size_t index, std::size_t at, std::size_t other_at, bool other_is_plain) {
    const std::vector<machine::Instruction>& code = code_.functions[index].code;
    const machine::Instruction& own = code[at];
    const machine::Instruction& other = code[other_at];
    // An update of any value passes on the release of the write before it.
    const bool needs_same_value =
        other.op == Opcode::Store ||
        (other.op == Opcode::FinishUpdate && code[other_at - 1].op == Opcode::CompareExchange);
    for (std::size_t thread = 0; thread < code_.threads.size(); ++thread) {
      if (code_.threads[thread].function != index) continue;
      const machine::Constants& known = constants_.try_emplace(thread, code_, thread).first->second;
      if (needs_same_value && known.value(own.b) && known.value(other.b) &&
          known.value(own.b) != known.value(other.b))
        continue;
      const bool is_named = known.knows_object(own.a) && known.knows_object(other.a) &&
                            (known.value(own.a) || known.value(other.a));
      if (known.may_alias(own.a, known, other.a) && (!other_is_plain || is_named)) return true;
    }
    return false;
  }

  LabelId doubtful(LabelId label, int least) {
    // An access is weakened no further than it must be. All else goes to one label, so that there are few.
    const auto [known, is_new] = doubtful_.try_emplace({label, least == 0});
    if (!is_new) return known->second;
    const EventLabel own = code_.labels[label];
    EventLabel weak{{least == 0 ? Tag::NonAtomic : Tag::Relaxed}, own.scope};
    for (const Tag kept : {Tag::Read, Tag::Write, Tag::Fence, Tag::Rmw, Tag::Failed, Tag::Global})
      weak.tags.add(kept, own.tags.has(kept));
    weak.tags.add(Tag::Atomic, least > 0 && own.tags.has(Tag::Atomic));
    const auto weak_id = static_cast<LabelId>(std::ranges::find(code_.labels, weak) - code_.labels.begin());
    if (weak_id == code_.labels.size()) add_label(weak, weak_id);
    return known->second = add_label(own, weak_id);
  }

  LabelId add_label(const EventLabel& label, LabelId weak) {
    if (code_.labels.size() == std::numeric_limits<Labels>::digits)
      throw InternalError("there are too many labels");
    code_.labels.push_back(label);
    weakened_.push_back(weak);
    return static_cast<LabelId>(weakened_.size() - 1);
  }

  machine::Code& code_;
  const Deadline& deadline_;
  std::vector<LabelId> weakened_;
  std::map<std::pair<LabelId, bool>, LabelId> doubtful_;
  std::map<std::size_t, machine::Constants> constants_;
};

/// Whether coherence alone keeps the read from seeing the write.
bool is_ruled_out_by_coherence(const State& state, Slot read, Slot write) {
  const Graph& graph = state.graph;
  const std::optional<Column> order = state.subject.rules->surely_coherent_with();
  if (!order) return false;
  if (has(graph.column(write, *order), read)) return true;
  const Stack<Slot>& writes = graph.writes(graph[write].cell);
  return std::any_of(writes.begin(), writes.begin() + graph[write].rank, [&](Slot earlier) {
    return has(graph.column(earlier, program_order), read) && has(graph.column(write, causes), earlier);
  });
}

/// If an update read a later store, its own write would move behind that store, and behind all that come
/// before it. So their order here says nothing against the race.
bool is_update_that_can_make_way(const State& state, Slot read, Slot write) {
  const Graph& graph = state.graph;
  const Stack<Slot>& steps = graph.steps(graph[read].thread);
  const std::optional<Column> order = state.subject.rules->coherent_with();
  return graph[write].op == Opcode::Store && graph[read].anchor != future_write &&
         graph[read].step + 1 < steps.size() && graph[steps[graph[read].step + 1]].finishes_update() &&
         !(order && has(graph.column(write, *order), read)) &&
         (!state.subject.properties().no_load_buffering || state.subject.has_barriers);
}

/// Coherence allows no cycle whose threads talk through one cell alone, but for where they synchronize. What
/// the standard library reads for its own ends is taken to be on no cycle.
bool leads_through_another_cell(const State& state, Slot read, Slot write) {
  const Graph& graph = state.graph;
  const Column order = state.subject.rules->surely_coherent_with().value_or(program_order);
  bool is_found = false;
  for_each_slot(graph.column(write, causes), [&](Slot slot) {
    const Event& event = graph[slot];
    is_found =
        is_found ||
        (event.is_read() && event.cell != graph[read].cell && graph[event.anchor].thread != event.thread &&
         has(graph.column(event.anchor, causes), read) && !has(graph.column(slot, order), event.anchor) &&
         state.process->is_the_users(state.process->spot_of(event.thread, event.step)));
  });
  return is_found;
}

bool has_guess(const Guesses& guesses, const Guesser& read, Value value) {
  const auto found = guesses.find(read);
  return found != guesses.end() && found->second.contains(value);
}

/// Whether the read is in a loop, or comes before a branch that may pass a barrier by.
bool may_decide_an_end(const State& state, const Event& read) {
  const machine::Function& function = state.threads[read.thread].function();
  const std::uint32_t at = state.stop_of(read).at;
  const auto branches = [](const machine::Instruction& one) {
    return one.op == Opcode::JumpIf || one.op == Opcode::JumpUnless;
  };
  const auto branch = std::find_if(function.code.begin() + at, function.code.end(), branches);
  return std::ranges::any_of(function.loops, [&](const machine::Loop& loop) { return loop.contains(at); }) ||
         std::ranges::find(branch, function.code.end(), Opcode::Arrive, &machine::Instruction::op) !=
             function.code.end();
}

void try_race(State& state, Slot slot, Slot write, CycleSearch::Scratch& scratch) {
  const bool can_make_way = is_update_that_can_make_way(state, slot, write);
  if (!can_make_way && is_ruled_out_by_coherence(state, slot, write)) return;
  if (state.process && state.process->is_in_the_runtime(
                           state.process->spot_of(state.graph[slot].thread, state.graph[slot].step)))
    return;
  if (state.process && !leads_through_another_cell(state, slot, write)) return;
  Event& read = state.graph[slot];
  const Value value = state.graph[write].value;
  state.work += 400;
  const Guesser key = guesser(state, read.thread, read.step);
  if (has_guess(state.plan.guesses, key, value) || has_guess(state.gaps.guesses, key, value)) return;
  const Slot source = std::exchange(read.anchor, write);
  const bool is_race = (can_make_way && !state.process) ||
                       state.subject.rules->allow_cycle_into(state.graph, slot, can_make_way, scratch);
  read.anchor = source;
  if (!is_race) return;
  // What the standard library reads for its own ends is taken not to see the future.
  if (state.process && !state.process->is_the_users(state.process->spot_of(read.thread, read.step))) return;
  // The write may come after a barrier that opens only because this read has let its thread end.
  if (state.subject.has_barriers && may_decide_an_end(state, read)) {
    state.gaps.may_end_in_a_circle = true;
  } else {
    state.gaps.guesses[key].insert(value);
  }
}

void find_races_with(State& state, Slot write, CycleSearch::Scratch& scratch) {
  const Graph& graph = state.graph;
  const ConstSet ordered = graph.column(write, state.subject.rules->surely_coherent_with().value_or(causes));
  const bool is_coherent = state.subject.rules->surely_coherent_with().has_value();
  const auto suspects = [&](std::size_t i) {
    const Block all = graph.at_cell(graph[write].cell)[i] & graph.column(write, causes)[i];
    return is_coherent ? all & ~ordered[i] : all;
  };
  for_each_slot(graph.blocks(), suspects, [&](Slot read) {
    if (graph[read].is_read() && graph[read].anchor != future_write) try_race(state, read, write, scratch);
  });
}

}  // namespace

bool may_have_cycle_of_causes(const machine::Code& code, const cat::Properties& properties) {
  // Barriers, and the order in which unsequenced accesses are run, make causes that a model need not respect.
  if (code.has(Opcode::Arrive)) return true;
  return std::ranges::any_of(code.functions, [&](const machine::Function& function) {
    bool has_read = !function.loops.empty();
    for (std::size_t at = 0; at < function.code.size(); ++at) {
      const Opcode op = function.code[at].op;
      if (is_write(op) && has_read &&
          (!properties.no_load_buffering || !function.sites[at].unsequenced.empty()))
        return true;
      has_read = has_read || is_read(op);
    }
    return false;
  });
}

std::vector<LabelId> relabel_doubtful_orderings(machine::Code& code, const Deadline& deadline) {
  return Relabeller(code, deadline).run();
}

void find_load_buffering_races(State& state, Slot write, CycleSearch::Scratch& scratch) {
  const auto has_guessed = [&](Slot slot) { return state.graph[slot].anchor == future_write; };
  if (!state.process || state.plan.guesses.empty() || std::ranges::none_of(state.order, has_guessed))
    find_races_with(state, write, scratch);
}

void find_all_races(State& state, CycleSearch::Scratch& scratch) {
  for (const Slot slot : state.order) {
    if (state.graph[slot].is_write()) find_races_with(state, slot, scratch);
  }
}

// A guess that no write bears out may be all that makes the write happen. Each new guess would then lead to
// another.
void find_races_of_guesses(State& state, CycleSearch::Scratch& scratch) {
  const Graph& graph = state.graph;
  const std::size_t guessers = std::ranges::count_if(state.order, [&](Slot read) {
    return graph[read].is_read() &&
           state.plan.guesses.contains(guesser(state, graph[read].thread, graph[read].step));
  });
  state.gaps.most_guessers = std::max(state.gaps.most_guessers, guessers);
  for (const Slot read : state.order) {
    if (!graph[read].is_read() || graph[read].anchor != future_write) continue;
    const Stack<Slot>& writes = graph.writes(graph[read].cell);
    if (std::ranges::none_of(writes, [&](Slot write) {
          return state.same_bits(graph[read].cell, graph[write].value, graph[read].value);
        }))
      continue;
    for (const Slot write : writes) {
      if (has(graph.column(write, causes), read)) try_race(state, read, write, scratch);
    }
  }
}

}  // namespace fenceline::explore
