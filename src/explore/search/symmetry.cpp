// Swapping twins turns an execution into another that answers every question alike. So it is enough to visit
// those in which twins first change some one cell in the order of their numbers, with those that never do
// last. The choice of that cell decides only how much is saved.

#include "explore/search/symmetry.hpp"

namespace fenceline::explore {
namespace {

bool are_twins(const machine::Code& code, std::size_t first, std::size_t second) {
  const machine::Function& function = code.function_of(first);
  const machine::Function& other = code.function_of(second);
  const auto are_alike = [](const machine::Site& a, const machine::Site& b) {
    return a.failure == b.failure && a.only_copies == b.only_copies && a.unsequenced == b.unsequenced;
  };
  if (&function != &other && (function.code != other.code || function.is_input != other.is_input ||
                              !std::ranges::equal(function.sites, other.sites, are_alike)))
    return false;
  for (std::size_t id = 0; id < function.is_input.size(); ++id) {
    if (function.is_input[id] && code.threads[first].frame[id] != code.threads[second].frame[id])
      return false;
  }
  return true;
}

/// The first cell that the thread changes when it runs alone.
std::optional<CellId> first_change(const machine::Code& code, std::size_t index) {
  constexpr std::size_t most_steps = 100;
  machine::Thread thread(code, index);
  for (thread.start({}); thread.steps() < most_steps && thread.now().op < Opcode::End;) {
    const machine::Stop& stop = thread.now();
    if (is_write(stop.op) && !stop.writes_back) return stop.cell;
    thread.resume({is_read(stop.op) ? code.memory.cell(stop.cell).initial : 0});
  }
  return std::nullopt;
}

bool are_out_of_order(const State& state, const Twins& twins) {
  const Graph& graph = state.graph;
  // A bit for each twin that has changed the cell so far; and for each that must do so later, or never.
  std::uint64_t have_changed = 0;
  std::uint64_t are_late = 0;
  // No write can come between these, since each update reads the one before.
  bool is_sealed = state.subject.rules->keep_updates_whole();
  for (const Slot slot : graph.writes(twins.cell)) {
    const Event& write = graph[slot];
    const bool is_pinned = state.is_pinned(slot);
    is_sealed = is_sealed && is_pinned && write.finishes_update();
    const std::size_t number = std::ranges::find(twins.threads, write.thread) - twins.threads.begin();
    if (number == twins.threads.size()) continue;
    const std::uint64_t own = std::uint64_t{1} << number;
    if ((have_changed & own) != 0 || state.stop_of(write).writes_back) continue;
    have_changed |= own;
    if (!is_pinned) continue;
    const std::uint64_t overtaken = (own - 1) & ~have_changed;
    if ((are_late & own) != 0 || (is_sealed && overtaken != 0)) return true;
    are_late |= overtaken;
  }
  return false;
}

}  // namespace

std::vector<Twins> find_twins(const machine::Code& code, const TestLayout& layout) {
  constexpr std::size_t most_twins = 64;
  if (std::ranges::any_of(layout.objects, [](const Object& object) { return object.workgroup.has_value(); }))
    return {};
  std::vector<bool> is_taken(code.threads.size());
  for (const TestLayout::Observed& observed : layout.observed) {
    if (observed.thread) is_taken[*observed.thread] = true;
  }
  std::vector<Twins> all;
  for (std::size_t first = 0; first < is_taken.size(); ++first) {
    if (is_taken[first]) continue;
    Twins twins{{first}};
    for (std::size_t other = first + 1; other < is_taken.size() && twins.threads.size() < most_twins;
         ++other) {
      if (is_taken[other] || !are_twins(code, first, other)) continue;
      is_taken[other] = true;
      twins.threads.push_back(other);
    }
    const std::optional<CellId> cell = twins.threads.size() > 1 ? first_change(code, first) : std::nullopt;
    if (cell) all.push_back({std::move(twins.threads), *cell});
  }
  return all;
}

// Without coherence, a write that a twin has yet to make may come before those that it has made.
bool has_twins_out_of_order(const State& state) {
  return state.subject.properties().coherence &&
         std::ranges::any_of(state.subject.twins,
                             [&](const Twins& twins) { return are_out_of_order(state, twins); });
}

}  // namespace fenceline::explore
