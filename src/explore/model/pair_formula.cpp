#include "explore/model/pair_formula.hpp"

namespace fenceline::explore {
namespace {

/// Past this many operators, the rest of a relation is unknown.
constexpr std::size_t most_terms = 100;

}  // namespace

PairFormula::PairFormula(const Paths& paths, cat::NodeId relation, Use use)
    : paths_(paths),
      use_(use),
      all_(paths.labels_with(Tag::Any)),
      accesses_(paths.labels_with(Tag::Read) | paths.labels_with(Tag::Write)) {
  add(relation, false, false);
  is_exact_ = std::ranges::none_of(terms_, &Term::has_more);
  values_.resize(terms_.size());
}

void PairFormula::add(cat::NodeId id, bool is_inverse, bool is_negated) {
  using Kind = cat::Node::Kind;
  const cat::Node& node = paths_.model().nodes[id];
  if (++visited_ > most_terms || node.in_group() || node.diagonal)
    return add_atom(id, is_inverse, is_negated);
  if (node.kind == Kind::Inverse) return add(node.left, !is_inverse, is_negated);
  if (node.kind == Kind::Union || node.kind == Kind::Intersection || node.kind == Kind::Difference) {
    add(node.left, is_inverse, is_negated);
    add(node.right, is_inverse, is_negated != (node.kind == Kind::Difference));
    terms_.push_back({node.kind == Kind::Union          ? Term::Kind::Or
                      : node.kind == Kind::Intersection ? Term::Kind::And
                                                        : Term::Kind::AndNot});
    return;
  }
  const std::optional<Labels> from = node.has_right() ? paths_.members(node.left) : std::nullopt;
  const std::optional<Labels> to = node.has_right() ? paths_.members(node.right) : std::nullopt;
  const Term ends{Term::Kind::Ends, from.value_or(all_), to.value_or(all_), 0, is_inverse};
  if (node.kind == Kind::Product && from && to) return terms_.push_back(ends);
  if (node.kind != Kind::Sequence || from.has_value() == to.has_value())
    return add_atom(id, is_inverse, is_negated);
  add(from ? node.right : node.left, is_inverse, is_negated);
  terms_.insert(terms_.end(), {ends, {Term::Kind::And}});
}

void PairFormula::add_atom(cat::NodeId id, bool is_inverse, bool is_negated) {
  const cat::Model& model = paths_.model();
  if (const std::optional<Labels> members = paths_.members(id))
    return terms_.push_back({Term::Kind::Itself, *members});
  if (id == model.node_of(Base::SameLocation)) return terms_.push_back({Term::Kind::SameCell});
  if (id == model.node_of(Base::SameThread)) return terms_.push_back({Term::Kind::SameThread});
  const Meaning& meaning = paths_.meaning(id);
  const Path& path = paths_[meaning.path];
  const std::size_t column = std::ranges::find(columns_, meaning.path) - columns_.begin();
  // A read that lacks its source has too few pairs, which is safe only if they are not subtracted.
  const bool is_unsafe = use_ == Use::Axiom && is_negated && path.uses_reads_from;
  if (!path.is_causal || path.kind == Path::Kind::Nothing || is_unsafe || column == Selection::most_columns)
    return terms_.push_back({.has_more = true});
  if (column == columns_.size()) columns_.push_back(meaning.path);
  terms_.push_back({Term::Kind::InColumn, path.stays, 0, column, is_inverse, !meaning.is_exact});
}

Labels PairFormula::value_of(const Term& atom, const Pair& pair) const {
  const bool is_itself = pair.kind == Selection::kinds;
  const bool starts_at_newer = pair.starts_at_newer != atom.is_inverse;
  const auto all_if = [&](bool is_true) { return is_true ? all_ : 0; };
  switch (atom.kind) {
    case Term::Kind::Ends:
      if (starts_at_newer) return has(atom.from, pair.label) ? atom.to : 0;
      return has(atom.to, pair.label) ? atom.from : 0;
    case Term::Kind::SameCell:
      return is_itself ? accesses_ : all_if((pair.kind & Selection::same_cell) != 0);
    case Term::Kind::SameThread:
      return all_if(is_itself || (pair.kind & Selection::same_thread) != 0);
    case Term::Kind::Itself:
      return is_itself ? atom.from : 0;
    case Term::Kind::InColumn:
      return is_itself ? atom.from : all_if(!starts_at_newer && (pair.columns >> atom.column & 1) != 0);
    default:
      return 0;
  }
}

PairFormula::Bounds PairFormula::evaluate(const Pair& pair) const {
  std::size_t count = 0;
  for (const Term& term : terms_) {
    if (term.kind < Term::Kind::And) {
      const Labels value = value_of(term, pair);
      values_[count++] = {value, term.has_more ? all_ : value};
      continue;
    }
    const Bounds right = values_[--count];
    Bounds& left = values_[count - 1];
    if (term.kind == Term::Kind::And) left = {left.lower & right.lower, left.upper & right.upper};
    if (term.kind == Term::Kind::Or) left = {left.lower | right.lower, left.upper | right.upper};
    if (term.kind == Term::Kind::AndNot) left = {left.lower & ~right.upper, left.upper & ~right.lower};
  }
  return values_[0];
}

/// `others` gives the labels that pass for a pair.
template <typename Others>
Selection PairFormula::select(const Others& others) const {
  Selection selection{.clauses = std::vector<std::vector<Selection::Clause>>(paths_.label_count()),
                      .paths = columns_};
  const auto every_column = static_cast<std::uint8_t>((1U << columns_.size()) - 1);
  for (std::size_t label = 0; label < selection.clauses.size(); ++label) {
    selection.with_itself |= others(Pair{label, Selection::kinds}) & Labels{1} << label;
    std::vector<Selection::Clause>& clauses = selection.clauses[label];
    for (std::uint8_t columns = 0; columns <= every_column; ++columns) {
      for (unsigned kind = 0; kind < Selection::kinds; ++kind) {
        const bool shares_a_cell = (kind & Selection::same_cell) != 0;
        if (shares_a_cell && !has(accesses_, label)) continue;
        const Labels passing = others(Pair{label, kind, columns}) & (shares_a_cell ? accesses_ : all_);
        if (passing == 0) continue;
        const auto alike = std::ranges::find_if(clauses, [&](const Selection::Clause& clause) {
          return clause.required == columns && clause.others == passing;
        });
        Selection::Clause& clause = alike != clauses.end() ? *alike : clauses.emplace_back();
        clause = {static_cast<std::uint8_t>(clause.kinds | 1U << kind), columns,
                  static_cast<std::uint8_t>(every_column & ~columns), passing};
      }
    }
  }
  return selection;
}

Selection PairFormula::causal_pairs() const {
  return select([&](const Pair& pair) {
    return pair.columns != 0 || pair.kind == Selection::kinds ? evaluate(pair).lower : 0;
  });
}

bool PairFormula::has_only_causal_pairs() const {
  const Selection others = select([&](Pair pair) {
    if (pair.kind == Selection::kinds) return Labels{0};
    const Labels without_a_cause = pair.columns == 0 ? evaluate(pair).upper : 0;
    pair.starts_at_newer = true;
    return without_a_cause | evaluate(pair).upper;
  });
  return std::ranges::all_of(others.clauses, [](const auto& clauses) { return clauses.empty(); });
}

Selection PairFormula::pairs_from(bool is_negated) const {
  return select([&](Pair pair) {
    pair.starts_at_newer = true;
    return is_negated ? ~evaluate(pair).lower : evaluate(pair).lower;
  });
}

Selection PairFormula::possible_pairs() const {
  return select([&](Pair pair) {
    const Labels to_the_newer = evaluate(pair).upper;
    pair.starts_at_newer = true;
    return to_the_newer | evaluate(pair).upper;
  });
}

}  // namespace fenceline::explore
