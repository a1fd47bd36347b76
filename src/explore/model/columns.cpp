#include "explore/model/columns.hpp"

#include <utility>

namespace fenceline::explore {
namespace {

/// Makes each move by `po` a loop of moves to the very next event.
void take_program_order_apart(Automaton& automaton, const Paths& paths) {
  for (std::size_t index = automaton.moves.size(); index-- > 0;) {
    const Automaton::Move move = automaton.moves[index];
    if (!move.path || paths[*move.path].kind != Path::Kind::ProgramOrder) continue;
    const Automaton::State before = automaton.states++;
    const Automaton::State after = automaton.states++;
    automaton.moves[index] = {before, after, move.path};
    automaton.moves.insert(automaton.moves.end(), {{move.from, before}, {after, before}, {after, move.to}});
  }
}

}  // namespace

Columns::Columns(Paths& paths, bool has_barriers) : paths_(paths), operations_(paths.label_count()) {
  if (has_barriers) meetings_ = static_cast<Column>(count_++);
  first_computed_ = static_cast<Column>(count_);
}

void Columns::place(Selection& selection) {
  for (std::size_t i = 0; i < selection.paths.size(); ++i)
    selection.columns[i] = column_of(selection.paths[i]);
}

Column Columns::column_of(PathId path) {
  const Path::Kind kind = paths_[path].kind;
  if (kind == Path::Kind::ProgramOrder) return program_order;
  if (kind == Path::Kind::Meeting) return meetings_.value();
  if (const auto found = known_.find(path); found != known_.end()) return found->second;
  if (kind != Path::Kind::Filter) return known_[path] = add_automaton(path);
  Selection& selection = paths_.selection(paths_[path]);
  place(selection);
  const auto target = static_cast<Column>(count_++);
  for (std::size_t label = 0; label < operations_.size(); ++label) {
    if (!selection.clauses[label].empty())
      operations_[label].push_back({Operation::Kind::Select, target, 0, static_cast<std::uint32_t>(path)});
  }
  return known_[path] = target;
}

Column Columns::add_automaton(PathId path, std::span<const LabelId> weakened) {
  Automaton automaton(paths_, path, Automaton::CausalClosures::TakenApart);
  take_program_order_apart(automaton, paths_);
  // A state needs a column if a move leaves it for another event, and only at events that the move can leave.
  std::vector<Column> columns(automaton.states);
  std::vector<Labels> needed_at(automaton.states);
  const auto need = [&](Automaton::State state, Labels labels) {
    if (columns[state] == 0) columns[state] = static_cast<Column>(count_++);
    needed_at[state] |= labels;
    return columns[state];
  };
  const Labels all = paths_.labels_with(Tag::Any);
  MoveOperations by_move(automaton.moves.size());
  for (std::size_t index = 0; index < by_move.size(); ++index) {
    const auto& [from, to, its_path] = automaton.moves[index];
    const Path::Kind kind = its_path ? paths_[*its_path].kind : Path::Kind::Test;
    using enum Operation::Kind;
    if (kind == Path::Kind::ProgramOrder) by_move[index] = {FromPrevious, 0, need(from, all)};
    if (kind == Path::Kind::ReadsFrom)
      by_move[index] = {FromSource, 0, need(from, paths_.labels_with(Tag::Write))};
    if (kind == Path::Kind::Update)
      by_move[index] = {FromOwnRead, 0, need(from, paths_.labels_with(Tag::Rmw))};
    if (kind == Path::Kind::Filter || kind == Path::Kind::Meeting)
      by_move[index] = {Gather, 0, need(from, all), column_of(*its_path)};
  }
  const Column result = need(Automaton::last_state, all);
  for (Automaton::State state = 0; state < automaton.states; ++state) {
    if (needed_at[state] != 0)
      add_operations(automaton, by_move,
                     labels_that_reach(automaton, by_move, state, needed_at[state], weakened),
                     columns[state]);
  }
  return result;
}

/// For each state, those of `labels` with which the automaton gets from there to `goal` at one event.
std::vector<Labels> Columns::labels_that_reach(const Automaton& automaton, const MoveOperations& by_move,
                                               Automaton::State goal, Labels labels,
                                               std::span<const LabelId> weakened) const {
  std::vector<Labels> reaching(automaton.states);
  reaching[goal] = labels;
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (std::size_t index = by_move.size(); index-- > 0;) {
      const Automaton::Move& move = automaton.moves[index];
      Labels fresh = reaching[move.to] & ~reaching[move.from];
      if (fresh == 0 || by_move[index]) continue;
      if (move.path) fresh &= surely_among(paths_[*move.path].labels, weakened);
      reaching[move.from] |= fresh;
      has_grown = has_grown || fresh != 0;
    }
  }
  return reaching;
}

/// Fills `target` from the moves that arrive at an event in a state that is `reaching` with its label.
void Columns::add_operations(const Automaton& automaton, const MoveOperations& by_move,
                             std::span<const Labels> reaching, Column target) {
  const auto add = [&](Labels labels, Operation operation) {
    operation.target = target;
    for (; labels != 0; labels &= labels - 1) operations_[std::countr_zero(labels)].push_back(operation);
  };
  const Labels reads = paths_.labels_with(Tag::Read);
  add(reaching[Automaton::first_state], {Operation::Kind::Itself});
  for (std::size_t index = 0; index < by_move.size(); ++index) {
    const std::optional<Operation>& operation = by_move[index];
    if (!operation) continue;
    Labels labels = reaching[automaton.moves[index].to];
    if (operation->kind == Operation::Kind::FromSource) labels &= reads;
    if (operation->kind == Operation::Kind::FromOwnRead) labels &= paths_.labels_with(Tag::Rmw) & ~reads;
    add(labels, *operation);
  }
}

void Columns::compute(Graph& graph, Slot slot) const {
  const Event& event = graph[slot];
  const std::size_t blocks = graph.blocks();
  Block* const own = graph.columns(slot);
  std::fill(own + first_computed_ * blocks, own + count_ * blocks, Block{});
  const Block* const previous = graph.columns(event.previous);
  const std::array<const Block*, 3> sources = {previous, graph.columns(event.anchor), previous};
  for (const Operation& operation : operations_[event.label]) {
    const Set target(own + operation.target * blocks, blocks);
    if (operation.kind < Operation::Kind::Itself && !event.is_unsequenced) {
      unite(target, {sources[static_cast<std::size_t>(operation.kind)] + operation.source * blocks, blocks});
    } else if (operation.kind == Operation::Kind::Itself) {
      insert(target, slot);
    } else {
      compute_rare(graph, slot, operation);
    }
  }
}

void Columns::compute_rare(Graph& graph, Slot slot, const Operation& operation) const {
  const Set target = graph.column(slot, operation.target);
  const auto take_from = [&](Slot other) { unite(target, graph.column(other, operation.source)); };
  switch (operation.kind) {
    case Operation::Kind::FromPrevious:
      return for_each_slot(graph.column(slot, program_order), take_from);
    case Operation::Kind::FromSource:
      return take_from(graph[slot].anchor);
    case Operation::Kind::FromOwnRead:
      return take_from(graph[slot].previous);
    case Operation::Kind::Gather:
      return for_each_slot(graph.column(slot, operation.through), take_from);
    default:
      const Selection& selection = paths_.selection(paths_[PathId(operation.through)]);
      for_each_block(target, [&](std::size_t i) { target[i] = selection.partners(graph, slot, i); });
  }
}

}  // namespace fenceline::explore
