#include "cat/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/limits.hpp"

namespace fenceline::cat {
namespace {

/// What the preludes and the standard library can test with `if`.
std::vector<std::string> facts_of(Dialect dialect) {
  std::vector<std::string> facts = {fmt::format("read in {}", name_of(dialect.vocabulary))};
  if (dialect.is_herd7s) facts.emplace_back("read as herd7");
  if (dialect.updates == Dialect::Updates::Whole) facts.emplace_back("read with whole updates");
  if (dialect.updates == Dialect::Updates::AtomicHalves) facts.emplace_back("read with atomic halves");
  return facts;
}

}  // namespace

Compiler::Compiler(Draft& draft, Files& files, Dialect dialect)
    : draft_(draft),
      model_(draft.model),
      files_(files),
      dialect_(dialect),
      nodes_(model_),
      expander_(model_, nodes_, files, facts_of(dialect)) {}

Draft Compiler::compile(Files& files, const Files::Parsed& root, const ModelOptions& options,
                        Dialect dialect) {
  Draft draft{{.name = root.source->name(),
               .title = root.file.title,
               .vocabulary = dialect.vocabulary,
               .is_herd7s = dialect.is_herd7s,
               .has_whole_updates = dialect.updates == Dialect::Updates::Whole,
               .source = root.source,
               .origin = root.origin,
               .options = options}};
  Compiler compiler(draft, files, dialect);
  const Environment prelude = compiler.run_prelude();
  compiler.open_.push_back(root.identity);
  const Files::Parsed* const bell = files.bell_of(root);
  compiler.finish(compiler.run_file(root, bell != nullptr ? compiler.run_file(*bell, prelude) : prelude),
                  prelude);
  return draft;
}

Environment Compiler::run_prelude() {
  Environment environment = expander_.builtins();
  if (model_.has_whole_updates) environment = with_whole_updates(environment);
  environment = run_file(*files_.builtin("prelude.cat"), environment);
  if (model_.is_herd7s) environment = run_file(*files_.builtin("herd7.cat"), environment);
  expander_.end_prelude(environment);
  return environment;
}

/// The engines always have two events. The model gets each base set and relation as one-event.cat defines it.
Environment Compiler::with_whole_updates(Environment builtins) {
  const Environment defined = run_file(*files_.builtin("one-event.cat"), builtins);
  Environment result = builtins;
  for (Environment entry = defined; entry != builtins; entry = entry->outer) {
    const auto is_its_name = [&](const BuiltinName& builtin) {
      return builtin.name == entry->name && (builtin.vocabularies & bit_of(model_.vocabulary)) != 0;
    };
    const auto builtin = std::ranges::find_if(builtin_names(), is_its_name);
    if (builtin == builtin_names().end()) continue;
    model_.nodes[entry->meaning.node].view = builtin->meaning;
    if (entry->name == wildcard) expander_.set_events(entry->meaning.node);
    result = expander_.define(entry->name, entry->meaning, result);
  }
  return result;
}

void Compiler::finish(Environment environment, Environment prelude) {
  draft_.misses = expander_.misses();
  const auto in_axiom = first_foreign_name(nodes_of(model_.axioms));
  if (const auto name = in_axiom ? in_axiom : first_foreign_name(nodes_of(model_.flags))) {
    draft_.misfit = {std::string(name->name), name->place, name->step, model_.vocabulary,
                     in_axiom.has_value()};
    return;
  }
  for (const Expander::Unrolled& recursion : expander_.unrolled()) guard_against(recursion);
  record_names(environment);
  const auto ordered = own_relation("ordered", environment, prelude);
  const auto happens_before = own_relation("hb", environment, prelude);
  model_.properties.has_ordered = ordered.has_value();
  model_.properties.has_happens_before = happens_before.has_value();
  const NodeId least_ordered = own_relation("ordered", prelude, nullptr).value();
  model_.ordered_chain = nodes_.make(Node::Kind::Closure, between_halves(ordered.value_or(least_ordered)));
  model_.happens_before =
      happens_before ? between_halves(*happens_before) : model_.node_of(Base::ProgramOrder);
  if (const auto culprit = nodes_.sort()) throw expander_.not_monotone(*culprit);
  record_uses();
}

/// Where the recursion has not settled, a flag says so, and no axiom that depends on it forbids anything.
void Compiler::guard_against(const Expander::Unrolled& recursion) {
  const auto depends = [&](std::vector<NodeId> roots) {
    const std::vector<bool> reached = model_.reachable(std::move(roots));
    return std::ranges::any_of(recursion.results,
                               [&](NodeId id) { return id != NodeBuilder::empty() && reached[id]; });
  };
  expander_.step(recursion.place, (1 + model_.axioms.size()) * (1 + model_.nodes.size() / 100));
  if (!depends(nodes_of(model_.axioms)) && !depends(nodes_of(model_.flags))) return;
  const NodeId all = expander_.all_if_any(recursion.growth);
  for (Check& axiom : model_.axioms) {
    if (!depends({axiom.node})) continue;
    axiom.node = nodes_.make(axiom.when_empty ? Node::Kind::Difference : Node::Kind::Union, axiom.node,
                             nodes_.make(Node::Kind::Product, all, all));
  }
  const Source& source = *recursion.place.source;
  model_.flags.push_back({.name = fmt::format("unsettled-{}", recursion.name),
                          .node = recursion.growth,
                          .when_empty = false,
                          .file = source.name(),
                          .line = source.line(recursion.place.span),
                          .text = fmt::format("'{}' still grows after the limit of {} rounds", recursion.name,
                                              limits::cat_rounds)});
}

std::optional<Expander::ForeignName> Compiler::first_foreign_name(std::vector<NodeId> roots) const {
  if (expander_.foreign_names().empty()) return std::nullopt;
  const std::vector<bool> reached = model_.reachable(std::move(roots));
  for (const Expander::ForeignName& name : expander_.foreign_names()) {
    if (reached[name.placeholder]) return name;
  }
  return std::nullopt;
}

/// The relation that is defined as `name` in `environment`, and not already in `outer`.
std::optional<NodeId> Compiler::own_relation(std::string_view name, Environment environment,
                                             Environment outer) const {
  Environment entry = environment;
  while (entry != outer && entry->name != name) entry = entry->outer;
  const bool is_relation =
      entry != outer && entry->meaning.is_node() && entry->meaning.type != Meaning::Type::Set;
  if (!is_relation || first_foreign_name({entry->meaning.node})) return std::nullopt;
  return entry->meaning.node;
}

/// The questions are about both halves of an update, also where the model sees only its write.
NodeId Compiler::between_halves(NodeId relation) {
  if (!model_.has_whole_updates) return relation;
  using enum Node::Kind;
  const NodeId update = model_.node_of(Base::Rmw);
  const NodeId to_write = nodes_.make(Union, nodes_.tag(fenceline::Tag::Any), update);
  const NodeId onward = nodes_.make(Sequence, relation, nodes_.make(Inverse, to_write));
  return nodes_.make(Union, nodes_.make(Sequence, to_write, onward), update);
}

void Compiler::record_names(Environment environment) {
  for (Environment entry = environment; entry != nullptr; entry = entry->outer) {
    if (!entry->meaning.is_node() || (entry->vocabularies & bit_of(model_.vocabulary)) == 0) continue;
    Node& node = model_.nodes[entry->meaning.node];
    // The engines have these three only for the checks that need them.
    const bool is_on_demand =
        node.base == Base::SameValue || node.base == Base::Observed || node.base == Base::Numbering;
    if (!is_on_demand) model_.names.emplace(entry->name, entry->meaning.node);
    // A base relation keeps the vocabulary's name, which comes last here; others take the model's own.
    if (node.name.empty() || !node.has_left() || node.view) node.name = entry->name;
  }
}

void Compiler::record_uses() {
  std::vector<NodeId> roots = {model_.ordered_chain, model_.happens_before};
  for (const auto* checks : {&model_.axioms, &model_.flags}) {
    for (const Check& check : *checks) roots.push_back(check.node);
  }
  const std::vector<bool> reached = model_.reachable(std::move(roots));
  for (std::size_t base = 0; base < base_count; ++base) model_.used[base] = reached[model_.bases[base]];
}

}  // namespace fenceline::cat
