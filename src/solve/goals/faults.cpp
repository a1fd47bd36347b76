#include "solve/goals/faults.hpp"

#include <algorithm>
#include <map>

namespace fenceline::solve {
namespace {

using graph::Failure;
using graph::never;

constexpr std::string_view two_sizes =
    "this access has another size than the variable that it reaches: mixed sizes are not supported";

/// Calls `visit` with the number of a step, the access that it makes, and each of its reads and writes.
template <typename Visit>
void for_each_access(const graph::EventGraph& graph, const Visit& visit) {
  for (std::size_t at = 0; at < graph.steps.size(); ++at) {
    const graph::Step& step = graph.steps[at];
    const Access* const access = access_of(graph.instruction(step).operation);
    for (std::size_t id = step.first_event; id < step.end_event && access != nullptr; ++id) {
      if (graph.events[id].is_access()) visit(at, *access, id);
    }
  }
}

/// Whether the event runs, and accesses a cell for which `counts` is true.
template <typename Counts>
Term reaches(graph::EventGraph& graph, std::size_t id, const Counts& counts) {
  const Event& event = graph.events[id];
  std::vector<Term> ways;
  for (const Value cell : event.cells) {
    if (counts(cell)) ways.push_back(graph.terms.equal(event.address, graph.terms.constant(cell)));
  }
  if (ways.empty()) return never;
  return ways.size() == event.cells.size() ? event.guard
                                           : graph.terms.both(event.guard, graph.terms.any(std::move(ways)));
}

/// Whether an address lies within some object. The caller knows that no cell starts there.
Term is_inside_a_cell(graph::EventGraph& graph, Term address) {
  graph::Terms& terms = graph.terms;
  const std::vector<Object>& objects = graph.program().objects;
  std::vector<Term> ways;
  for (std::size_t object = 0; object < objects.size(); ++object) {
    const Term offset = terms.apply(Op::Subtract, long_type, address, terms.constant(address_of(object)));
    ways.push_back(terms.apply(Op::Less, {64, false}, offset, terms.constant(objects[object].size)));
  }
  return terms.any(std::move(ways));
}

class MemoryFaults {
 public:
  explicit MemoryFaults(Solver& solver) : solver_(solver), graph_(solver.graph()), terms_(graph_.terms) {
    for (const graph::Step& step : graph_.steps) {
      if (!std::holds_alternative<Lifetime>(graph_.instruction(step).operation)) continue;
      if (!terms_.is_constant(step.result)) throw InternalError("a local variable has no fixed address");
      lives_[object_of(terms_[step.result].value)].push_back(&step);
    }
  }

  /// Whether a thread may reach the local variable of another.
  [[nodiscard]] bool are_locals_shared() const {
    return std::ranges::any_of(graph_.events, [&](const Event& event) {
      return std::ranges::any_of(event.cells, [&](Value cell) { return is_foreign(event, object_of(cell)); });
    });
  }

  void add_to(std::vector<Failure>& failures) {
    const auto add = [&](std::size_t step, Term when, const char* reason) {
      if (when != never) failures.push_back({step, Assert::Kind::Undefined, when, never, reason});
    };
    for_each_access(graph_, [&](std::size_t step, const Access& access, std::size_t id) {
      if (has_workgroup_memory_)
        add(step, is_in_another_workgroup(id), "uses the shared memory of another block");
      if (!lives_.empty()) add(step, is_outside_a_life(id), "uses a local variable whose life may be over");
      if (graph_.events[id].is_read() && !access.copies)
        add(step, reads_unset(id), "uses memory that nothing has set");
    });
  }

 private:
  [[nodiscard]] bool is_foreign(const Event& event, std::size_t object) const {
    const auto life = lives_.find(object);
    return event.thread && life != lives_.end() && life->second[0]->thread != event.thread;
  }

  [[nodiscard]] bool begins(const graph::Step* step) const {
    return std::get<Lifetime>(graph_.instruction(*step).operation).begins;
  }

  Term is_in_another_workgroup(std::size_t id) {
    const Program& program = graph_.program();
    const int own = program.threads[graph_.events[id].thread.value()].placement.workgroup;
    return reaches(graph_, id, [&](Value cell) {
      return program.objects[object_of(cell)].workgroup.value_or(own) != own;
    });
  }

  /// Whether the event accesses a local variable, but happens neither before some end of its life nor after a
  /// later beginning.
  Term is_outside_a_life(std::size_t id) {
    solver_.deadline().poll();
    std::vector<Term> ways;
    for (const auto& [object, steps] : lives_) {
      if (is_foreign(graph_.events[id], object) && !solver_.model().properties.has_happens_before) continue;
      const Term is_there =
          reaches(graph_, id, [own = object](Value cell) { return object_of(cell) == own; });
      Term is_in_a_later_life = never;
      for (auto step = steps.rbegin(); step != steps.rend() && is_there != never; ++step) {
        if (begins(*step)) {
          is_in_a_later_life = terms_.either(is_in_a_later_life, happens_before(solver_, **step, id));
        } else {
          const Term is_safe = terms_.either(is_in_a_later_life, happens_before(solver_, id, **step));
          ways.push_back(terms_.all({is_there, (*step)->guard, terms_.negation(is_safe)}));
        }
      }
    }
    return terms_.any(std::move(ways));
  }

  /// Whether the read sees the initial write, or one of an earlier life.
  Term reads_unset(std::size_t read) {
    const auto starts_unset = [&](Value cell) {
      return graph_.program().cell_at(cell)->start == Cell::Start::Unset;
    };
    const Term is_there = reaches(graph_, read, starts_unset);
    if (is_there == never) return never;
    solver_.deadline().poll();
    std::vector<Term> ways;
    for (std::size_t write = 0; write < graph_.events.size(); ++write) {
      const Term is_source = solver_.related(Base::ReadsFrom, write, read);
      if (is_source == never) continue;
      ways.push_back(graph_.events[write].thread ? terms_.both(is_source, begins_between(write, read))
                                                 : is_source);
    }
    return terms_.both(is_there, terms_.any(std::move(ways)));
  }

  /// Whether a new life of the written variable begins between `write` and `read`.
  Term begins_between(std::size_t write, std::size_t read) {
    std::vector<Term> ways;
    for (const auto& [object, steps] : lives_) {
      const Term is_there =
          reaches(graph_, write, [own = object](Value cell) { return object_of(cell) == own; });
      for (std::size_t i = 1; i < steps.size() && is_there != never; ++i) {
        if (!begins(steps[i])) continue;
        ways.push_back(terms_.all(
            {is_there, happens_before(solver_, write, *steps[i]), happens_before(solver_, *steps[i], read)}));
      }
    }
    return terms_.any(std::move(ways));
  }

  Solver& solver_;
  graph::EventGraph& graph_;
  graph::Terms& terms_;
  const bool has_workgroup_memory_ = std::ranges::any_of(
      graph_.program().objects, [](const Object& object) { return object.workgroup.has_value(); });
  /// For each object, the steps at which its lives begin and end, in order.
  std::map<std::size_t, std::vector<const graph::Step*>> lives_;
};

}  // namespace

Term happens_before(Solver& solver, std::size_t event, const graph::Step& step) {
  const graph::EventGraph& graph = solver.graph();
  if (graph.events[event].thread == step.thread) return event < step.first_event ? step.guard : never;
  std::vector<Term> ways;
  for (std::size_t id = step.first_event; id-- > 0 && graph.events[id].thread == step.thread;)
    ways.push_back(solver.related(solver.model().happens_before, event, id));
  return solver.terms().both(step.guard, solver.terms().any(std::move(ways)));
}

Term happens_before(Solver& solver, const graph::Step& step, std::size_t event) {
  const graph::EventGraph& graph = solver.graph();
  if (graph.events[event].thread == step.thread) return event >= step.end_event ? step.guard : never;
  std::vector<Term> ways;
  for (std::size_t id = step.end_event; id < graph.events.size() && graph.events[id].thread == step.thread;
       ++id)
    ways.push_back(solver.related(solver.model().happens_before, id, event));
  return solver.terms().both(step.guard, solver.terms().any(std::move(ways)));
}

bool needs_happens_before(Solver& solver) { return MemoryFaults(solver).are_locals_shared(); }

std::vector<Failure> failures_of(Solver& solver) {
  std::vector<Failure> failures = solver.graph().failures;
  std::erase_if(failures, [&](const Failure& failure) {
    const graph::Step& step = solver.graph().steps[failure.step];
    const bool is_assertion = std::holds_alternative<Assert>(solver.graph().instruction(step).operation);
    return failure.kind == Assert::Kind::Unsupported || (is_assertion && solver.is_always_true(step.success));
  });
  MemoryFaults(solver).add_to(failures);
  return failures;
}

void refuse_unsupported(const Context& context, Solver& solver) {
  graph::EventGraph& graph = solver.graph();
  const Program& program = graph.program();
  std::vector<Failure> refusals;
  for (const Failure& failure : graph.failures) {
    const Operation& operation = graph.instruction(graph.steps[failure.step]).operation;
    // An access of one byte may legally reach into the middle of another variable, so it is refused. So is
    // any in assembly. In C, one of another size that does so is a fault, like being out of bounds.
    const Access* const access = access_of(operation);
    const bool may_reach_inside = failure.address != never && access != nullptr &&
                                  (access->type.bits == 8 || is_of_cpu(program.traits.vocabulary));
    if (const Term inside = !may_reach_inside ? never : is_inside_a_cell(graph, failure.address);
        inside != never)
      refusals.push_back({failure.step, Assert::Kind::Unsupported, graph.terms.both(failure.when, inside),
                          never, std::string(two_sizes)});
    if (failure.kind == Assert::Kind::Unsupported) {
      refusals.push_back(failure);
    }
  }
  for_each_access(graph, [&](std::size_t step, const Access& access, std::size_t id) {
    const Term when = reaches(
        graph, id, [&](Value cell) { return program.cell_at(cell)->type.bytes() != access.type.bytes(); });
    if (when != never)
      refusals.push_back({step, Assert::Kind::Unsupported, when, never, std::string(two_sizes)});
  });
  std::vector<Term> ways;
  for (const Failure& refusal : refusals) ways.push_back(refusal.when);
  std::optional<Solution> solution = context.find(solver, graph.terms.any(ways));
  if (!solution) return;
  solution->evaluate_also(graph, ways);
  const auto first =
      std::ranges::find_if(refusals, [&](const Failure& one) { return solution->is_true(one.when); });
  if (first == refusals.end())
    throw InternalError("an execution fails its second check: nothing in it is unsupported");
  throw program.source->error(graph.instruction(graph.steps[first->step]).origin.span,
                              std::string(graph.reason_of(*first)));
}

}  // namespace fenceline::solve
