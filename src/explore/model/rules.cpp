#include "explore/model/rules.hpp"

#include "explore/model/pair_formula.hpp"

namespace fenceline::explore {
namespace {

/// Whether `po` is one of the path's alternatives.
bool includes_program_order(const Paths& paths, PathId id) {
  const Path& path = paths[id];
  if (path.kind != Path::Kind::Union) return path.kind == Path::Kind::ProgramOrder;
  return includes_program_order(paths, path.left) || includes_program_order(paths, path.right);
}

}  // namespace

Labels FlagWatch::partners_of(std::size_t label) const {
  Labels all = 0;
  for (const Selection& selection : pairs) all |= selection.partners_of(label);
  return all;
}

Rules::Rules(const cat::Model& model, std::span<const EventLabel> labels, bool has_barriers,
             std::span<const LabelId> weakened)
    : model_(model),
      paths_(model, labels, has_barriers),
      columns_(paths_, has_barriers),
      keep_updates_whole_(model.properties.coherence && model.properties.atomicity) {
  const Meaning& order = paths_.meaning(model.happens_before);
  const Path& closure = paths_[order.path];
  const bool is_plain_order =
      closure.kind == Path::Kind::ProgramOrder ||
      (closure.kind == Path::Kind::Closure && includes_program_order(paths_, closure.left));
  if (model.properties.has_happens_before && closure.is_causal && is_plain_order)
    happens_before_ = columns_.column_of(order.path);
  if (model.properties.coherence)
    coherent_with_ =
        model.properties.coherence_with_hb ? happens_before_.value_or(program_order) : program_order;
  surely_coherent_with_ = coherent_with_;
  bool has_doubts = false;
  for (std::size_t label = 0; label < weakened.size(); ++label)
    has_doubts = has_doubts || weakened[label] != label;
  if (has_doubts && coherent_with_.value_or(program_order) != program_order)
    surely_coherent_with_ = columns_.add_automaton(order.path, weakened);
  for (const cat::Check& axiom : model.axioms) add_axiom(axiom, weakened);
  for (const cat::Check& flag : model.flags) add_flag(flag);
}

/// Whether it is `rmw & (fr; co)`, or a part of that.
bool Rules::is_atomicity(const cat::Node& node) const {
  const auto interrupts = [&](cat::NodeId update, cat::NodeId other) {
    const Meaning& meaning = paths_.meaning(other);
    const Path& path = paths_[meaning.path];
    return update == model_.node_of(Base::Rmw) && meaning.is_exact && path.kind == Path::Kind::Sequence &&
           paths_[path.left].kind == Path::Kind::Overwrite &&
           paths_[path.right].kind == Path::Kind::Overwrite;
  };
  return node.kind == cat::Node::Kind::Intersection &&
         (interrupts(node.left, node.right) || interrupts(node.right, node.left));
}

void Rules::add_axiom(const cat::Check& axiom, std::span<const LabelId> weakened) {
  const cat::Node& node = model_.nodes[axiom.node];
  const bool is_irreflexivity = node.kind == cat::Node::Kind::Intersection &&
                                model_.nodes[node.right].kind == cat::Node::Kind::Tag &&
                                model_.nodes[node.right].tag == Tag::Any;
  if (!axiom.when_empty || !is_irreflexivity) {
    // A path leaves out the pairs that start at an initial write, so only one with no pairs at all will do.
    const bool is_kept = paths_.members(axiom.node) == 0 || (keep_updates_whole_ && is_atomicity(node));
    are_exact_ = are_exact_ && axiom.when_empty && is_kept;
    return;
  }
  const Meaning& meaning = paths_.meaning(node.left);
  are_exact_ = are_exact_ && (meaning.is_exact || meaning.is_causal) && !meaning.may_stay;
  if (paths_[meaning.path].stays != 0) return;
  std::ranges::move(CycleSearch::through_overwrites(paths_, columns_, meaning.path),
                    std::back_inserter(through_overwrites_));
  if (weakened.empty()) return;
  std::ranges::move(CycleSearch::through_reads_from(paths_, columns_, meaning.path, weakened),
                    std::back_inserter(through_reads_from_));
}

void Rules::add_flag(const cat::Check& flag) {
  const auto known = std::ranges::find(flags_, flag.name, &FlagWatch::name);
  FlagWatch& watch = known != flags_.end() ? *known : flags_.emplace_back(FlagWatch{flag.name});
  const PairFormula formula(paths_, flag.node, PairFormula::Use::Flag);
  Selection& pairs = watch.pairs.emplace_back(formula.possible_pairs());
  columns_.place(pairs);
  const Labels initial = paths_.labels_with(Tag::Initial);
  const std::size_t order =
      std::ranges::find(pairs.paths, paths_.meaning(model_.happens_before).path) - pairs.paths.begin();
  watch.is_always_possible =
      watch.is_always_possible || flag.when_empty || (pairs.with_itself & initial) != 0;
  for (std::size_t label = 0; label < pairs.clauses.size(); ++label) {
    for (const Selection::Clause& clause : pairs.clauses[label]) {
      if ((clause.others & initial) != 0 || has(initial, label)) watch.is_always_possible = true;
      if (clause.kinds != 1U << Selection::same_cell || clause.required != 0)
        watch.is_about_conflicts = false;
      if (!happens_before_ || (clause.excluded >> order & 1) == 0) watch.is_cleared_by_order = false;
    }
  }
  watch.is_about_conflicts = watch.is_about_conflicts && formula.is_exact() && !watch.is_always_possible &&
                             pairs.with_itself == 0 && flag.stays_raised();
}

bool Rules::is_never_raised(std::string_view flag) const {
  const FlagWatch* const watch = find_flag(flag);
  if (watch == nullptr) return true;
  return !watch->is_always_possible && std::ranges::all_of(watch->pairs, [](const Selection& pairs) {
    return pairs.with_itself == 0 &&
           std::ranges::all_of(pairs.clauses, [](const auto& own) { return own.empty(); });
  });
}

bool Rules::synchronizes(LabelId write, LabelId read, std::optional<LabelId> fence) const {
  return coherent_with_ && leads_through_read(*coherent_with_, write, read, fence);
}

bool Rules::happens_before_acquire(LabelId write, LabelId read) const {
  return happens_before_ && leads_through_read(*happens_before_, write, read, std::nullopt);
}

bool Rules::leads_through_read(Column order, LabelId write, LabelId read,
                               std::optional<LabelId> fence) const {
  Graph graph({.threads = 2, .cells = 1, .labels = paths_.label_count(), .columns = columns_.count()});
  const auto add = [&](Event event) {
    const Slot slot = graph.free_slot();
    if (event.is_write()) event.anchor = slot;
    graph[slot] = event;
    assign(graph.column(slot, program_order), graph.in_thread(event.thread));
    graph.link(slot);
    columns_.compute(graph, slot);
    return slot;
  };
  const Slot source = add({.rank = 1, .kind = Event::Kind::Write, .label = write});
  Slot last = add({.anchor = source, .thread = 1, .kind = Event::Kind::Read, .label = read});
  if (fence)
    last = add({.cell = 1, .previous = last, .thread = 1, .kind = Event::Kind::Fence, .label = *fence});
  return has(graph.column(last, order), source);
}

bool Rules::allow(const Graph& graph, Slot access, CycleSearch::Scratch& scratch) const {
  if (through_overwrites_.size() > 1 && !CycleSearch::is_on_some_cycle(graph, access, scratch)) return true;
  return std::ranges::none_of(through_overwrites_, [&](const CycleSearch& search) {
    return search.finds_cycle(graph, access, scratch);
  });
}

bool Rules::allow_cycle_into(const Graph& graph, Slot read, bool is_alone,
                             CycleSearch::Scratch& scratch) const {
  // The search that found the last cycle is likely to find the next.
  for (std::size_t left = through_reads_from_.size(); left > 0; --left) {
    if (through_reads_from_[scratch.last_to_find].finds_cycle_into(graph, read, is_alone, scratch))
      return false;
    scratch.last_to_find = (scratch.last_to_find + 1) % through_reads_from_.size();
  }
  return true;
}

}  // namespace fenceline::explore
