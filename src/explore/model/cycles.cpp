#include "explore/model/cycles.hpp"

#include <numeric>
#include <utility>

namespace fenceline::explore {
namespace {

/// The sets of a search, after the two that each state has.
enum Extra : std::uint8_t { Goals, Allowed, Targets, Sources, Spare, Extras };

bool keeps_the_cell(Path::Kind kind) {
  using enum Path::Kind;
  return kind == Nothing || kind == Test || kind == ReadsFrom || kind == Update || kind == Overwrite;
}

/// Adds the accesses with one of these labels that come before some of the writes in coherence. It uses up
/// `writes`, which may also have other events.
void add_overwritten(const Graph& graph, Labels labels, Set writes, Set found) {
  while (const Slot some = highest(writes)) {
    if (!graph[some].is_access()) {
      erase(writes, some);
      continue;
    }
    const CellId cell = graph[some].cell;
    std::size_t last = graph.writes(cell).size();
    while (last > 0 && !has(writes, graph.write_at(cell, last))) --last;
    subtract(writes, graph.at_cell(cell));
    if (last == 0) continue;
    for_each_slot(graph.at_cell(cell).first(found.size()), [&](Slot access) {
      if (graph.rank(access) < last && has(labels, graph[access].label)) insert(found, access);
    });
  }
}

/// Whether a write that passes the selection with an access comes after it, and is one of `writes`.
bool is_overwritten(const Graph& graph, Slot access, const Selection& selection, ConstSet writes) {
  bool found = false;
  for_each_slot(
      graph.blocks(),
      [&](std::size_t i) {
        return writes[i] & graph.at_cell(graph[access].cell)[i] & selection.partners(graph, access, i);
      },
      [&](Slot other) {
        found = found || (graph[other].is_write() && graph[other].rank > graph.rank(access));
      });
  return found;
}

}  // namespace

// Building.

std::vector<CycleSearch::Move> CycleSearch::moves_of(Paths& paths, Columns& columns,
                                                     const Automaton& automaton) {
  using enum Path::Kind;
  std::vector<Move> moves;
  for (const auto& [from, to, id] : automaton.moves) {
    Move& move = moves.emplace_back(Move{from, to});
    if (!id) continue;
    const Path& path = paths[*id];
    move.kind = path.kind;
    move.labels = path.labels;
    if (path.kind == Overwrite && path.selection) move.selection = &paths.selection(path);
    if (keeps_the_cell(path.kind)) continue;
    move.kind = path.kind == ProgramOrder || path.kind == Closure ? Closure : Filter;
    move.column = columns.column_of(*id);
  }
  return moves;
}

std::vector<CycleSearch> CycleSearch::through_overwrites(Paths& paths, Columns& columns, PathId path) {
  if (paths[path].is_causal) return {};
  const bool goes_round = paths[path].kind == Path::Kind::Closure;
  const Automaton automaton(paths, goes_round ? paths[path].left : path, Automaton::CausalClosures::Whole);
  const std::vector<Move> moves = moves_of(paths, columns, automaton);
  std::vector<CycleSearch> searches;
  for (const Move& move : moves) {
    if (move.kind == Path::Kind::Overwrite)
      searches.push_back(CycleSearch(moves, automaton.states, move, goes_round));
  }
  return searches;
}

std::vector<CycleSearch> CycleSearch::through_reads_from(Paths& paths, Columns& columns, PathId path,
                                                         std::span<const LabelId> weakened) {
  Automaton automaton(paths, path, Automaton::CausalClosures::TakenApart);
  std::erase_if(automaton.moves, [&](const Automaton::Move& move) {
    return move.path && paths[*move.path].kind == Path::Kind::Filter && paths[*move.path].uses_reads_from;
  });
  std::vector<Move> moves = moves_of(paths, columns, automaton);
  for (Move& move : moves) {
    const Labels given =
        move.kind == Path::Kind::Overwrite ? move.labels & paths.labels_with(Tag::Write) : move.labels;
    move.labels = surely_among(given, weakened);
  }
  std::vector<CycleSearch> searches;
  for (const Move& move : moves) {
    if (move.kind == Path::Kind::ReadsFrom)
      searches.push_back(CycleSearch(moves, automaton.states, move, false));
  }
  return searches;
}

// The states of the copy that follows the edge come after those of the copy that leads to it.
CycleSearch::CycleSearch(const std::vector<Move>& moves, State states, const Move& edge, bool goes_round)
    : edge_(edge), states_(2 * states) {
  enum class Reach : std::uint8_t { None, Local, Anywhere };
  std::vector<Reach> reach(states_);
  std::vector<Move> all = moves;
  all.push_back({Automaton::last_state + states, Automaton::first_state});
  if (goes_round) all.push_back({Automaton::last_state, Automaton::first_state});
  for (Move move : moves) {
    move.from += states;
    move.to += states;
    all.push_back(move);
  }
  edge_.to += states;
  reach[edge_.to] = Reach::Local;
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const Move& move : all) {
      const Reach next =
          keeps_the_cell(move.kind) || reach[move.from] == Reach::None ? reach[move.from] : Reach::Anywhere;
      has_grown = has_grown || next > reach[move.to];
      reach[move.to] = std::max(reach[move.to], next);
    }
  }
  first_into_.resize(states_ + 1);
  for (Move& move : all) {
    if (reach[move.from] == Reach::None) continue;
    move.is_local = reach[move.from] == Reach::Local;
    moves_.push_back(move);
    ++first_into_[move.to + 1];
  }
  std::ranges::stable_sort(moves_, {}, &Move::to);
  std::partial_sum(first_into_.begin(), first_into_.end(), first_into_.begin());
}

// Searching.

bool CycleSearch::is_on_some_cycle(const Graph& graph, Slot access, Scratch& scratch) {
  const std::size_t blocks = graph.blocks();
  if (scratch.sets.size() < 3 * blocks) scratch.sets.resize(3 * blocks);
  const Set reached(scratch.sets.data(), blocks);
  const Set fresh(reached.data() + blocks, blocks);
  const Set found(fresh.data() + blocks, blocks);
  const Stack<Slot>& writes = graph.writes(graph[access].cell);
  clear(reached);
  clear(found);
  insert(found, access);
  do {
    clear(fresh);
    while (const Slot event = highest(found)) {
      unite(fresh, graph.column(event, causes));
      insert(fresh, event);
      subtract(found, fresh);
    }
    subtract(fresh, reached);
    intersect(fresh, graph.visible());
    unite(reached, fresh);
    add_overwritten(graph, ~Labels{0}, fresh, found);
    // If any write after the access leads back to it, so does the very next one.
    const Slot next = writes[graph.rank(access)];
    if (has(reached, next) || has(found, next)) return true;
    subtract(found, reached);
  } while (!is_empty(found));
  return false;
}

/// Returns the first of the extra sets. All sets are empty.
Block* CycleSearch::prepare(const Graph& graph, Scratch& scratch) const {
  const std::size_t size = (2 * states_ + Extras) * graph.blocks();
  if (scratch.sets.size() < size) scratch.sets.resize(size);
  std::fill_n(scratch.sets.begin(), size, Block{});
  return &scratch.sets[2 * states_ * graph.blocks()];
}

bool CycleSearch::finds_cycle(const Graph& graph, Slot access, Scratch& scratch) const {
  const Event& event = graph[access];
  if (!has(edge_.labels, event.label)) return false;
  const std::size_t blocks = graph.blocks();
  Block* const extras = prepare(graph, scratch);
  const Set goals(extras + Goals * blocks, blocks);
  const Stack<Slot>& writes = graph.writes(event.cell);
  for (std::size_t later = graph.rank(access); later < writes.size(); ++later) insert(goals, writes[later]);
  if (edge_.selection != nullptr)
    for_each_block(goals, [&](std::size_t i) { goals[i] &= edge_.selection->partners(graph, access, i); });
  assign({extras + Allowed * blocks, blocks}, graph.visible());
  return !is_empty(goals) && search(graph, access, scratch);
}

bool CycleSearch::finds_cycle_into(const Graph& graph, Slot read, bool is_alone, Scratch& scratch) const {
  const std::size_t blocks = graph.blocks();
  const Slot write = graph[read].anchor;
  Block* const extras = prepare(graph, scratch);
  insert({extras + Goals * blocks, blocks}, read);
  const Set allowed(extras + Allowed * blocks, blocks);
  assign(allowed, graph.column(write, causes));
  if (is_alone) subtract(allowed, graph.at_cell(graph[read].cell));
  insert(allowed, read);
  insert(allowed, write);
  intersect(allowed, graph.visible());
  return search(graph, write, scratch);
}

bool CycleSearch::search(const Graph& graph, Slot start, Scratch& scratch) const {
  return graph.blocks() == 1 ? search_with<1>(graph, start, scratch) : search_with<0>(graph, start, scratch);
}

template <std::size_t Blocks>
[[gnu::flatten]] bool CycleSearch::search_with(const Graph& graph, Slot start, Scratch& scratch) const {
  const std::size_t blocks = Blocks != 0 ? Blocks : graph.blocks();
  Block* const sets = scratch.sets.data();
  const auto set = [&](std::size_t index) { return Set(sets + index * blocks, blocks); };
  const auto seen = [&](State state) { return set(2 * state); };
  const auto fresh = [&](State state) { return set(2 * state + 1); };
  const auto extra = [&](Extra which) { return set(2 * states_ + which); };
  const ConstSet cell = graph.at_cell(graph[start].cell);
  // Sets of a known size can stay in registers.
  std::array<Block, 3> local{};
  const Set targets = Blocks == 1 ? Set(local).first(1) : extra(Targets);
  const Set sources = Blocks == 1 ? Set(local).subspan(1, 1) : extra(Sources);
  const Set spare = Blocks == 1 ? Set(local).last(1) : extra(Spare);
  insert(seen(edge_.from), start);
  insert(fresh(edge_.from), start);
  scratch.todo.cut(0);
  scratch.todo.push(edge_.from);
  for (std::size_t next = 0; next < scratch.todo.size(); ++next) {
    const State state = scratch.todo[next];
    assign(targets, fresh(state));
    clear(fresh(state));
    for (std::size_t index = first_into_[state]; index < first_into_[state + 1]; ++index) {
      const Move& move = moves_[index];
      step_back(graph, move, targets, sources, spare);
      intersect(sources, extra(Allowed));
      if (move.is_local) intersect(sources, cell);
      subtract(sources, seen(move.from));
      if (is_empty(sources)) continue;
      if (move.from == edge_.to && overlap(sources, extra(Goals))) return true;
      if (is_empty(fresh(move.from))) scratch.todo.push(move.from);
      unite(seen(move.from), sources);
      unite(fresh(move.from), sources);
    }
  }
  return false;
}

/// Sets `sources` to the events from which the move leads to one of `targets`.
inline void CycleSearch::step_back(const Graph& graph, const Move& move, ConstSet targets, Set sources,
                                   Set spare) {
  using enum Path::Kind;
  if (move.kind == Nothing) return assign(sources, targets);
  if (move.kind == Test)
    return for_each_block(
        sources, [&](std::size_t i) { sources[i] = targets[i] & graph.with_labels(move.labels, i); });
  clear(sources);
  if (move.kind == ReadsFrom) {
    for_each_slot(targets, [&](Slot read) {
      if (graph[read].is_read()) insert(sources, graph[read].anchor);
    });
  } else if (move.kind == Update) {
    for_each_slot(targets, [&](Slot write) {
      if (graph[write].finishes_update()) insert(sources, graph[write].previous);
    });
  } else if (move.kind == Filter) {
    for_each_slot(targets, [&](Slot target) { unite(sources, graph.column(target, move.column)); });
  } else if (move.kind == Closure) {
    // The column of an event that is in another's adds nothing. High slots tend to have the largest.
    assign(spare, targets);
    while (const Slot target = highest(spare)) {
      unite(sources, graph.column(target, move.column));
      subtract(spare, graph.column(target, move.column));
      erase(spare, target);
    }
  } else {
    assign(spare, targets);
    add_overwritten(graph, move.labels, spare, sources);
    if (move.selection == nullptr) return;
    for_each_slot(sources, [&](Slot access) {
      if (!is_overwritten(graph, access, *move.selection, targets)) erase(sources, access);
    });
  }
}

}  // namespace fenceline::explore
