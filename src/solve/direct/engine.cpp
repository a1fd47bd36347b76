// A depth-first search over the choices of an execution: what each read reads from, then each pair of the
// orders. After each choice the evaluator gives lower and upper bounds on the model's relations, and a branch
// is dropped as soon as the pairs that are sure to hold break an axiom. The variables that the request names
// are chosen first, so a branch is also dropped once it can only give a final state that has been seen.

#include "solve/direct/engine.hpp"

#include <algorithm>
#include <deque>
#include <unordered_set>

#include "solve/bounds/pushdown.hpp"
#include "solve/direct/partial.hpp"
#include "support/hash.hpp"

namespace fenceline::solve {
namespace {

using graph::Event;
using graph::EventId;
using graph::Term;
using graph::TermNode;
using graph::Variable;
using graph::VariableId;

/// Looking ahead costs about three evaluations, and pays once this many pairs of an order are open.
constexpr std::size_t open_pairs_to_look_ahead = 6;
/// Each choice is a call, so this keeps the search within its stack.
constexpr std::size_t deepest = 4000;

class Search {
 public:
  Search(Problem& problem, const Request& request, const Visitor& visit, std::optional<std::size_t> budget)
      : problem_(problem),
        graph_(problem.graph()),
        evaluator_(problem.evaluator()),
        request_(request),
        visit_(visit),
        budget_(budget),
        steps_for_a_state_(budget.value_or(0) / 8) {}

  bool run() {
    std::vector<Term> cone = problem_.cone(request_);
    std::ranges::copy_if(cone, std::back_inserter(atoms_),
                         [&](Term term) { return graph_.terms[term].kind == TermNode::Kind::Related; });
    std::vector<VariableId> unchosen = order_variables(cone);
    Partial& root = stack_.emplace_back(problem_, std::move(cone));
    root.unchosen = std::move(unchosen);
    const auto assume = [&](Term term) { return root.valuation.assume(term, 1); };
    if (assume(request_.goal) && std::ranges::all_of(graph_.assumptions, assume)) explore(0);
    return wanted_;
  }

 private:
  /// The variables to choose, with the first to be chosen at the back. `Free` variables go to `free_`
  /// instead, and are chosen after everything else.
  std::vector<VariableId> order_variables(std::span<const Term> cone) {
    std::vector<VariableId> variables;
    for (const Term term : cone) {
      if (graph_.terms[term].kind != TermNode::Kind::Variable) continue;
      const VariableId id = graph_.terms[term].variable();
      if (graph_.variables[id].kind == Variable::Kind::Free) {
        free_.push_back(term);
      } else {
        variables.push_back(id);
      }
    }
    const bool lists = request_.observed && !request_.observed->empty();
    const std::vector<VariableId> named =
        graph_.terms.variables_of(lists ? std::span(*request_.observed) : std::span(&request_.goal, 1));
    std::ranges::reverse(variables);
    std::stable_partition(variables.begin(), variables.end(),
                          [&](VariableId id) { return !std::binary_search(named.begin(), named.end(), id); });
    return variables;
  }

  /// Makes a choice, which may fail, on a copy of the partial execution at `depth`, and explores from there.
  template <typename Choose>
  void attempt(std::size_t depth, const Choose& choose) {
    if (!wanted_ || depth >= state_reported_from_) return;
    if (depth >= deepest) throw NeedsZ3{"a test this large"};
    if (stack_.size() == depth + 1) stack_.emplace_back();
    if (choose(stack_[depth + 1] = stack_[depth])) explore(depth + 1);
  }

  void explore(std::size_t depth) {
    problem_.deadline().spend(200 + graph_.terms.size() + 40 * problem_.bounds().nothing().words());
    if (budget_ && ++steps_ > *budget_) throw OverBudget{};
    Partial& partial = stack_[depth];
    if (!settle(partial)) return;
    const bool fixes_state = state_known_from_ > depth && read_state(partial);
    if (fixes_state && seen_.contains(state_)) return;
    if (!is_viable(partial)) return;
    if (fixes_state) state_known_from_ = depth;
    branch(depth, partial);
    if (fixes_state) state_known_from_ = state_reported_from_ = never;
  }

  /// Sets `state_` to the observed values. Returns false if one is not known yet, or `observed` is unset.
  bool read_state(const Partial& partial) {
    if (!request_.observed) return false;
    state_.clear();
    for (const Term term : *request_.observed) {
      if (!partial.valuation.is_known(term)) return false;
      state_.push_back(partial.valuation.values()[term]);
    }
    return true;
  }

  /// Propagates the choices so far, and gives 0 to each variable that turns out not to run. Returns false on
  /// a contradiction.
  bool settle(Partial& partial) {
    for (std::size_t dropped = 1; dropped > 0;) {
      if (!partial.valuation.propagate()) return false;
      bool holds = true;
      dropped = std::erase_if(partial.unchosen, [&](VariableId id) {
        if (!partial.valuation.is_false(graph_.variables[id].guard)) return false;
        holds = holds && partial.valuation.assume(graph_.variables[id].term, 0);
        return true;
      });
      if (!holds) return false;
    }
    return partial.settle(problem_, scratch_);
  }

  void load(Partial& partial, bool exact) {
    evaluator_.set_exact(exact);
    for (const Side side : {Side::Lower, Side::Upper}) {
      if (exact && side == Side::Upper) break;
      evaluator_.set_running(side, side == Side::Lower ? partial.running : partial.may_run);
      const auto& chosen = side == Side::Lower ? partial.lower : partial.upper;
      evaluator_.set(side, Base::ReadsFrom, chosen[static_cast<std::size_t>(Base::ReadsFrom)]);
      for (const Base order : orders) {
        evaluator_.set(
            side, order,
            (scratch_ = chosen[static_cast<std::size_t>(order)]) &= problem_.relations().pairs(order));
      }
      problem_.load_conditions(evaluator_, side, partial.valuation.values(), partial.valuation.known());
    }
  }

  /// Whether the partial execution may still meet the axioms and the goal. Adds to it what they force.
  bool is_viable(Partial& partial) {
    while (true) {
      const std::size_t open = partial.open_pairs(scratch_);
      const bool exact =
          open == 0 && partial.unchosen.empty() && partial.shape_known && !partial.unknown_read(graph_);
      if (!exact && !problem_.optimise()) return true;
      if (!exact && partial.has_few_completions(graph_, open)) return true;
      load(partial, exact);
      if (!evaluator_.is_consistent()) return false;
      bool learned = false;
      if (!settle_atoms(partial, learned)) return false;
      if (open >= open_pairs_to_look_ahead) learned = look_ahead(partial) || learned;
      if (!learned) return true;
      if (!settle(partial)) return false;
    }
  }

  /// Gives a value to each `Related` term that the evaluator can decide, and sets `learned` if one is new.
  /// Returns false if that contradicts what was assumed.
  bool settle_atoms(Partial& partial, bool& learned) {
    return std::ranges::all_of(atoms_, [&](Term atom) {
      const TermNode& node = graph_.terms[atom];
      const auto has = [&](Side side) {
        return evaluator_.value(cat::NodeId(node.relation()), side).has(node.from(), node.to());
      };
      const bool holds = has(Side::Lower);
      if (!holds && has(Side::Upper)) return true;
      learned = learned || !partial.valuation.is_known(atom);
      return partial.valuation.assume(atom, static_cast<Value>(holds));
    });
  }

  /// Pushes the axioms down, to rule out sources and to fix pairs of the orders before they are chosen.
  /// Returns whether an order was narrowed.
  bool look_ahead(Partial& partial) {
    if (!pushdown_) pushdown_.emplace(problem_.bounds(), &evaluator_);
    pushdown_->run();
    partial.may_have(Base::ReadsFrom) -= pushdown_->forbidden(Base::ReadsFrom);
    bool narrowed = false;
    for (const Base order : orders) {
      partial.undecided(order, scratch_);
      narrowed = narrowed || scratch_.intersects(pushdown_->forbidden(order)) ||
                 scratch_.intersects(pushdown_->required(order));
      partial.may_have(order) -= pushdown_->forbidden(order);
      partial.has(order) |= scratch_ &= pushdown_->required(order);
    }
    return narrowed;
  }

  void branch(std::size_t depth, Partial& partial) {
    if (!partial.unchosen.empty()) return choose_variable(depth, partial);
    if (const auto cyclic = partial.unknown_read(graph_)) return guess(depth, *cyclic);
    for (const Base order : orders) {
      partial.undecided(order, scratch_);
      if (const auto pair = scratch_.first()) return choose_pair(depth, order, pair->first, pair->second);
    }
    choose_free(depth, partial);
  }

  /// The terms that decide what an execution is, and what is asked of it.
  [[nodiscard]] std::vector<Term> deciding_terms() const {
    std::vector<Term> terms = request_.observed.value_or(std::vector<Term>());
    for (const Event& event : graph_.events) terms.insert(terms.end(), {event.guard, event.address});
    for (const auto& conditions : problem_.relations().conditions) {
      for (const auto& [pair, when] : conditions) terms.push_back(when);
    }
    return terms;
  }

  /// An undefined number that decides nothing might as well be 0. Returns false if there is no such number.
  bool zero_unused_numbers(std::size_t depth, Partial& partial) {
    std::vector<Term> unused;
    std::ranges::copy_if(free_, std::back_inserter(unused), [&](Term term) {
      return !partial.valuation.is_known(term) && !graph_.terms.is_boolean(term);
    });
    if (unused.empty()) return false;
    const std::vector<Term> awaited = partial.valuation.awaited(deciding_terms());
    std::erase_if(unused, [&](Term term) { return std::ranges::count(awaited, term) > 0; });
    if (unused.empty()) return false;
    attempt(depth, [&](Partial& next) {
      return std::ranges::all_of(unused, [&](Term term) { return next.valuation.assume(term, 0); });
    });
    return true;
  }

  void choose_free(std::size_t depth, Partial& partial) {
    const auto free =
        std::ranges::find_if(free_, [&](Term term) { return !partial.valuation.is_known(term); });
    if (free == free_.end()) return finish(partial);
    if (!graph_.terms.is_boolean(*free)) {
      if (!zero_unused_numbers(depth, partial)) guess(depth, graph_.terms[*free].variable());
      return;
    }
    for (const Value value : {0, 1})
      attempt(depth, [&](Partial& next) { return next.valuation.assume(*free, value); });
  }

  void choose_variable(std::size_t depth, Partial& partial) {
    const auto is_ready = [&](VariableId id) {
      return partial.valuation.is_known(graph_.variables[id].guard);
    };
    const auto ready = std::find_if(partial.unchosen.rbegin(), partial.unchosen.rend(), is_ready);
    const auto next = ready == partial.unchosen.rend() ? partial.unchosen.end() - 1 : ready.base() - 1;
    const Variable& variable = graph_.variables[*next];
    partial.unchosen.erase(next);
    if (variable.kind == Variable::Kind::Final) return choose_last_write(depth, variable);
    if (variable.kind == Variable::Kind::Choice) {
      attempt(depth, [&](Partial& no) { return no.valuation.assume(variable.term, 0); });
      attempt(depth, [&](Partial& yes) {
        return yes.valuation.assume(variable.term, 1) && yes.valuation.assume(variable.guard, 1);
      });
      return;
    }
    for (const EventId read : variable.events) choose_source(depth, read);
    if (partial.valuation.is_known(variable.guard)) return;
    attempt(depth, [&](Partial& not_run) {
      return not_run.valuation.assume(variable.guard, 0) && not_run.valuation.assume(variable.term, 0);
    });
  }

  void choose_source(std::size_t depth, EventId read) {
    const Event& event = graph_.events[read];
    const std::size_t size = graph_.events.size();
    // Backwards, so that the initial write comes first.
    for (std::size_t write = size; write-- > 0;) {
      if (!stack_[depth].may_have(Base::ReadsFrom).has(write, read)) continue;
      attempt(depth, [&](Partial& next) {
        const Event& source = graph_.events[write];
        for (std::size_t other = 0; other < size; ++other) {
          if (other != write) next.may_have(Base::ReadsFrom).remove(other, read);
        }
        next.has(Base::ReadsFrom).add(write, read);
        Valuation& values = next.valuation;
        return values.assume(event.guard, 1) && values.assume(source.guard, 1) &&
               values.copy(event.value, source.value) &&
               (event.address == source.address ||
                (values.copy(event.address, source.address) && values.copy(source.address, event.address)));
      });
    }
  }

  void choose_last_write(std::size_t depth, const Variable& variable) {
    for (std::size_t id = 0; id < graph_.events.size(); ++id) {
      const Event& write = graph_.events[id];
      if (!write.is_write() || !write.may_access(variable.address)) continue;
      attempt(depth, [&](Partial& next) {
        std::ranges::fill(next.may_have(Base::Coherence).edit_row(id), 0);
        return next.valuation.assume(write.guard, 1) &&
               next.valuation.assume(write.address, variable.address) &&
               next.valuation.copy(variable.term, write.value);
      });
    }
  }

  /// Tries each value of a variable's domain.
  void guess(std::size_t depth, VariableId id) {
    const Domain& domain = problem_.domains()[id];
    if (!domain) throw NeedsZ3{"what an undefined value, a cycle of dependencies or a long loop can give"};
    for (const Value value : *domain)
      attempt(depth, [&](Partial& next) { return next.valuation.assume(graph_.variables[id].term, value); });
  }

  void choose_pair(std::size_t depth, Base order, std::size_t from, std::size_t to) {
    attempt(depth, [&](Partial& next) {
      next.has(order).add(from, to);
      return true;
    });
    attempt(depth, [&](Partial& next) {
      next.may_have(order).remove(from, to);
      return true;
    });
  }

  void finish(Partial& partial) {
    solution_.values = partial.valuation.values();
    solution_.running = partial.running;
    solution_.chosen = partial.lower;
    solution_.relation(Base::FenceOrder) &= problem_.relations().fence_pairs;
    if (!problem_.is_consistent(solution_)) return;
    if (read_state(partial)) seen_.insert(state_);
    state_reported_from_ = state_known_from_;
    if (budget_) *budget_ += steps_for_a_state_;
    wanted_ = visit_(solution_);
  }

  static constexpr std::size_t never = SIZE_MAX;

  Problem& problem_;
  const graph::EventGraph& graph_;
  PartialEvaluator& evaluator_;
  const Request& request_;
  const Visitor& visit_;
  std::optional<std::size_t> budget_;
  /// What each execution that is found adds to the budget, since Z3 would spend time on it too.
  std::size_t steps_for_a_state_;
  std::size_t steps_ = 0;
  bool wanted_ = true;

  /// The `Related` terms of the request.
  std::vector<Term> atoms_;
  std::vector<Term> free_;
  std::deque<Partial> stack_;
  std::optional<Pushdown> pushdown_;
  BitMatrix scratch_;
  graph::Solution solution_;

  std::vector<Value> state_;
  std::unordered_set<std::vector<Value>, SequenceHash> seen_;
  /// The depth at which the observed values became known on the current branch. Once an execution with those
  /// values has been visited, the second is set to that depth too, and the search backs out to it.
  std::size_t state_known_from_ = never;
  std::size_t state_reported_from_ = never;
};

}  // namespace

bool search_directly(Problem& problem, const Request& request, const Visitor& visit,
                     std::optional<std::size_t> budget) {
  return Search(problem, request, visit, budget).run();
}

}  // namespace fenceline::solve
