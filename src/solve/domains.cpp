// A read gets its value from a write, which computes it from earlier reads. If the model forbids that flow to
// form a cycle, a value passes each read at most once, so as many rounds of propagation as there are reads
// find them all: N increments give 0 to N, and no more.

#include "solve/domains.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "solve/bounds/pushdown.hpp"
#include "solve/cycles.hpp"
#include "solve/model_relations.hpp"
#include "support/components.hpp"
#include "support/limits.hpp"

namespace fenceline::solve {
namespace {

using graph::EventId;
using graph::Term;
using graph::TermNode;
using graph::Variable;

Domain as_domain(std::vector<Value> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values.size() <= largest_domain ? Domain(std::move(values)) : std::nullopt;
}

Domain united(Domain first, const Domain& second) {
  if (!first || !second) return std::nullopt;
  first->insert(first->end(), second->begin(), second->end());
  return as_domain(std::move(*first));
}

/// The operands from whose values a term's value is computed. That leaves out the condition of a select, and
/// all operands of a Boolean term, whose domain is {0, 1} anyway.
std::span<const Term> value_operands(const graph::Terms& terms, Term term) {
  if (terms.is_boolean(term)) return {};
  return terms.operands(term).subspan(terms[term].kind == TermNode::Kind::Select ? 1 : 0);
}

/// `root` and the terms that its value is made of, operands first.
std::vector<Term> value_subterms(const graph::Terms& terms, Term root) {
  std::set<Term> found = {root};
  for (auto next = found.rbegin(); next != found.rend(); ++next) {
    terms.spend(100);
    for (const Term operand : value_operands(terms, *next)) found.insert(operand);
  }
  return {found.begin(), found.end()};
}

/// What an operator makes of every pair of its operands' values, unless there are too many pairs.
Domain applied(const graph::Terms& terms, const TermNode& node, const Domain& left, const Domain& right) {
  if (!left || !right || left->size() * right->size() > most_combinations) return std::nullopt;
  terms.spend(30 * left->size() * right->size());
  std::vector<Value> values;
  for (const Value a : *left) {
    for (const Value b : *right) values.push_back(apply(node.op, node.type, a, b));
  }
  return as_domain(std::move(values));
}

Domain domain_of(const graph::Terms& terms, std::span<const Term> subterms,
                 const std::vector<Domain>& variables) {
  std::vector<Domain> known;
  for (const Term term : subterms) {
    const TermNode& node = terms[term];
    const std::span<const Term> parts = value_operands(terms, term);
    const auto of = [&](Term part) -> const Domain& {
      return known[std::lower_bound(subterms.begin(), subterms.end(), part) - subterms.begin()];
    };
    Domain result;
    if (terms.is_constant(term)) {
      result = std::vector{node.value};
    } else if (terms.is_boolean(term)) {
      result = std::vector<Value>{0, 1};
    } else if (node.kind == TermNode::Kind::Variable) {
      result = variables[node.variable()];
    } else if (node.kind == TermNode::Kind::Select) {
      result = united(of(parts[0]), of(parts[1]));
    } else {
      result =
          applied(terms, node, of(parts[0]), parts.size() > 1 ? of(parts[1]) : Domain(std::vector<Value>{0}));
    }
    terms.spend(100 + (result ? 30 * result->size() : 0));
    known.push_back(std::move(result));
  }
  return known.back();
}

/// Finds the domains along the flow of values from writes to variables and back. A "group" is the variables
/// of one strongly connected component of that flow. Groups are solved after those that they depend on.
class Propagation {
 public:
  Propagation(const graph::EventGraph& graph, Bounds& bounds)
      : graph_(graph),
        bounds_(bounds),
        cycles_(bounds, bounds.relations().may(Base::Data)),
        sources_(graph.variables.size()),
        subterms_(graph.events.size()),
        domains_(graph.variables.size()) {
    for (const graph::Event& event : graph.events) {
      if (!event.thread) initialised_.insert(event.cells[0]);
    }
  }

  std::vector<Domain> run() {
    const std::size_t count = graph_.variables.size();
    const BitMatrix read_from = bounds_.relations().may(Base::ReadsFrom).inverse();
    EdgeList uses;
    for (std::size_t id = 0; id < count; ++id) {
      find_sources(id, read_from);
      bounds_.deadline().spend(graph_.events.size() + 100 * sources_[id].size());
      for (const std::size_t write : sources_[id]) uses.emplace_back(id, count + write);
    }
    for (std::size_t write = 0; write < graph_.events.size(); ++write) {
      if (graph_.events[write].is_write())
        subterms_[write] = value_subterms(graph_.terms, graph_.events[write].value);
      for (const std::size_t id : inputs(write)) uses.emplace_back(count + write, id);
    }
    component_ = strong_components(count + graph_.events.size(), uses);
    std::map<std::size_t, std::vector<std::size_t>> groups;
    for (std::size_t id = 0; id < count; ++id) groups[component_[id]].push_back(id);
    for (const auto& [number, group] : groups) solve(group);
    return std::move(domains_);
  }

 private:
  void find_sources(std::size_t id, const BitMatrix& read_from) {
    const Variable& variable = graph_.variables[id];
    std::set<std::size_t> writes;
    for (std::size_t write = 0; write < graph_.events.size() && variable.kind == Variable::Kind::Final;
         ++write) {
      if (graph_.events[write].is_write() &&
          std::ranges::binary_search(graph_.events[write].cells, variable.address))
        writes.insert(write);
    }
    for (const EventId read : variable.events) {
      if (variable.kind == Variable::Kind::Read || !graph_.terms.is_boolean(variable.term))
        for_each_bit(read_from.row(read), [&](std::size_t write) { writes.insert(write); });
    }
    sources_[id].assign(writes.begin(), writes.end());
  }

  /// The variables that the value of a write is made of.
  [[nodiscard]] std::vector<std::size_t> inputs(std::size_t write) const {
    std::vector<std::size_t> found;
    for (const Term term : subterms_[write]) {
      const TermNode& node = graph_.terms[term];
      if (node.kind == TermNode::Kind::Variable && !graph_.terms.is_boolean(term))
        found.push_back(node.variable());
    }
    return found;
  }

  /// Whether the model forbids every cycle of flow through `group`.
  bool is_well_founded(const std::vector<std::size_t>& group) {
    if (bounds_.model().properties.no_thin_air) return true;
    const std::size_t number = component_[group[0]];
    BitMatrix flow(graph_.events.size());
    bounds_.deadline().spend(2 * flow.words() + flow.size() * group.size());
    for (std::size_t write = 0; write < flow.size(); ++write) {
      if (component_[graph_.variables.size() + write] != number) continue;
      for (const std::size_t id : group) {
        for (const EventId read : graph_.variables[id].events) {
          if (bounds_.relations().may(Base::ReadsFrom).has(write, read)) flow.add(write, read);
        }
      }
      for (const std::size_t id : inputs(write)) {
        for (const EventId read : graph_.variables[id].events) {
          if (component_[id] == number && bounds_.relations().compatible.has(read, write))
            flow.add(read, write);
        }
      }
    }
    return cycles_.forbids_cycles_of(flow);
  }

  /// The values that a variable can have without reading a write of the graph: 0 if it may not run or
  /// `with_zero` is set, and the initial value of each cell that has no initial write yet.
  [[nodiscard]] Domain seed(const Variable& variable, bool with_zero) const {
    if (variable.kind == Variable::Kind::Free && variable.events.empty()) return std::nullopt;
    std::vector<Value> values(with_zero || variable.guard != graph::always ? 1 : 0);
    for (const EventId read : variable.events) {
      bounds_.deadline().spend(50 * graph_.events[read].cells.size());
      for (const Value cell : graph_.events[read].cells) {
        if (initialised_.contains(cell)) continue;
        if (graph_.program().cell_at(cell)->start == Cell::Start::Any) return std::nullopt;
        values.push_back(wrap(graph_.program().cell_at(cell)->initial, graph_.terms[variable.term].range));
      }
    }
    return as_domain(std::move(values));
  }

  void solve(const std::vector<std::size_t>& group) {
    if (!is_well_founded(group)) return;
    for (const std::size_t id : group) domains_[id] = seed(graph_.variables[id], group.size() > 1);
    for (std::size_t round = 0, changed = 1; round < group.size() && changed > 0; ++round) {
      std::unordered_map<std::size_t, Domain> written;
      for (const std::size_t id : group) {
        for (const std::size_t write : sources_[id]) {
          if (!written.contains(write)) written[write] = domain_of(graph_.terms, subterms_[write], domains_);
        }
      }
      changed = 0;
      for (const std::size_t id : group) {
        Domain next = domains_[id];
        for (const std::size_t write : sources_[id]) {
          bounds_.deadline().spend(100 + (next ? 30 * next->size() : 0));
          next = united(std::move(next), wrapped(written[write], id));
        }
        changed += static_cast<std::size_t>(std::exchange(domains_[id], next) != next);
      }
    }
  }

  [[nodiscard]] Domain wrapped(Domain domain, std::size_t variable) const {
    if (!domain) return domain;
    for (Value& value : *domain) value = wrap(value, graph_.terms[graph_.variables[variable].term].range);
    return domain;
  }

  const graph::EventGraph& graph_;
  Bounds& bounds_;
  CycleTest cycles_;
  /// The cells that have an initial write in the graph.
  std::set<Value> initialised_;
  /// The writes that each variable may take its value from, and the `value_subterms` of each write's value.
  std::vector<std::vector<std::size_t>> sources_;
  std::vector<std::vector<Term>> subterms_;
  /// The strongly connected component of each variable, and then of each event.
  std::vector<std::size_t> component_;
  std::vector<Domain> domains_;
};

/// Does one round of `tighten`, for `rf` only. A second round would assume that each read has all its sources
/// in the graph, and most initial writes are still missing.
void drop_forbidden_sources(graph::Relations& relations, Bounds& bounds) {
  Pushdown pushdown(bounds, nullptr);
  pushdown.run();
  relations.may(Base::ReadsFrom) -= pushdown.forbidden(Base::ReadsFrom);
  bounds.refresh();
}

/// The domains in a graph that has no initial writes yet. A cell that starts with any value would leave all
/// its readers without a domain. So those cells get their initial writes for the moment, and the axioms then
/// show which reads cannot see them.
std::vector<Domain> early_domains(graph::EventGraph& graph, const cat::Model& model,
                                  const Deadline& deadline) {
  const std::size_t count = graph.events.size();
  std::set<Value> undefined;
  for (const graph::Event& event : graph.events) {
    deadline.spend(50 * event.cells.size());
    std::ranges::copy_if(event.cells, std::inserter(undefined, undefined.end()), [&](Value cell) {
      return graph.program().cell_at(cell)->start == Cell::Start::Any;
    });
  }
  if (!undefined.empty() && count + undefined.size() <= limits::events) {
    const Term anything = graph.add_variable({.kind = Variable::Kind::Free}, long_type);
    for (const Value cell : undefined) {
      graph.events.push_back({.label = {{Tag::Write, Tag::Initial}},
                              .address = graph.terms.constant(cell),
                              .value = anything,
                              .cells = {cell}});
    }
  }
  graph::Relations relations = relations_for(graph, model, deadline);
  Bounds bounds(model, graph, relations, deadline);
  if (graph.events.size() > count && model.properties.closed_under_removal)
    drop_forbidden_sources(relations, bounds);
  std::vector<Domain> domains = variable_domains(graph, bounds);
  graph.events.resize(count);
  return domains;
}

}  // namespace

std::vector<Domain> variable_domains(const graph::EventGraph& graph, Bounds& bounds) {
  return Propagation(graph, bounds).run();
}

void narrow_addresses(graph::EventGraph& graph, const cat::Model& model, const Deadline& deadline) {
  constexpr int most_rounds = 3;
  const auto is_computed = [](const graph::Event& event) { return event.cells.size() > 1; };
  std::set<std::size_t> narrowed;
  for (int round = 0, changed = 1;
       round < most_rounds && changed > 0 && std::ranges::any_of(graph.events, is_computed); ++round) {
    const std::vector<Domain> variables = early_domains(graph, model, deadline);
    changed = 0;
    for (std::size_t id = 0; id < graph.events.size(); ++id) {
      graph::Event& event = graph.events[id];
      const Domain addresses =
          is_computed(event) ? domain_of(graph.terms, value_subterms(graph.terms, event.address), variables)
                             : std::nullopt;
      if (!addresses) continue;
      std::vector<Value> cells;
      std::ranges::set_intersection(event.cells, *addresses, std::back_inserter(cells));
      if (cells.size() == addresses->size()) {
        std::erase_if(graph.failures, [&](const graph::Failure& failure) {
          const graph::Step& step = graph.steps[failure.step];
          return failure.address == event.address && step.first_event <= id && id < step.end_event;
        });
      }
      // An access that can reach no cell never runs, so any cell will do for it.
      if (cells.empty()) cells.push_back(event.cells[0]);
      if (cells == event.cells) continue;
      event.cells = std::move(cells);
      narrowed.insert(id);
      ++changed;
    }
  }
  for (const std::size_t id : narrowed) {
    const graph::Event& event = graph.events[id];
    std::vector<Term> ways = {graph.terms.negation(event.guard)};
    for (const Value cell : event.cells)
      ways.push_back(graph.terms.equal(event.address, graph.terms.constant(cell)));
    graph.assumptions.push_back(graph.terms.any(std::move(ways)));
  }
}

}  // namespace fenceline::solve
