#include "explore/model/automaton.hpp"

namespace fenceline::explore {

Automaton::Automaton(const Paths& paths, PathId path, CausalClosures closures) {
  add(paths, path, first_state, last_state, closures);
  drop_needless_states();
}

void Automaton::add(const Paths& paths, PathId id, State from, State to, CausalClosures closures) {
  const Path& path = paths[id];
  if (path.kind == Path::Kind::Union) {
    add(paths, path.left, from, to, closures);
    add(paths, path.right, from, to, closures);
  } else if (path.kind == Path::Kind::Sequence) {
    const State middle = states++;
    add(paths, path.left, from, middle, closures);
    add(paths, path.right, middle, to, closures);
  } else if (path.kind == Path::Kind::Closure &&
             (!path.is_causal || closures == CausalClosures::TakenApart)) {
    const State before = states++;
    const State after = states++;
    moves.insert(moves.end(), {{from, before}, {after, before}, {after, to}});
    add(paths, path.left, before, after, closures);
  } else if (path.kind == Path::Kind::Test && path.labels == paths.labels_with(Tag::Any)) {
    moves.push_back({from, to});
  } else if (path.kind != Path::Kind::Nothing) {
    moves.push_back({from, to, id});
  }
}

/// A state whose only way in, or only way out, stays where it is, is the same as the state at the other end.
void Automaton::drop_needless_states() {
  for (std::size_t index = moves.size(); index-- > 0;) {
    const Move move = moves[index];
    if (move.path) continue;
    const bool is_only_way_out =
        move.from > last_state && std::ranges::count(moves, move.from, &Move::from) == 1;
    const bool is_only_way_in = move.to > last_state && std::ranges::count(moves, move.to, &Move::to) == 1;
    if (!is_only_way_out && !is_only_way_in) continue;
    const auto [dropped, kept] =
        is_only_way_out ? std::pair(move.from, move.to) : std::pair(move.to, move.from);
    moves.erase(moves.begin() + index);
    for (Move& other : moves) {
      if (other.from == dropped) other.from = kept;
      if (other.to == dropped) other.to = kept;
    }
  }
}

}  // namespace fenceline::explore
