#include "check/executions.hpp"

#include <fmt/format.h>

#include <fenceline/suggest.hpp>

#include "check/deepening.hpp"
#include "check/faults.hpp"
#include "check/findings/narrator.hpp"
#include "check/goals.hpp"

namespace fenceline::checks {
namespace {

cat::NodeId node_named(const cat::Model& model, std::string_view name) {
  if (const auto found = model.names.find(name); found != model.names.end()) return found->second;
  std::vector<std::string> names;
  for (const auto& [known, node] : model.names) names.push_back(known);
  throw Error(fmt::format("{} has no relation or set '{}'{}", model.name, name, suggest(name, names)));
}

}  // namespace

bool visit_executions(const Context& context, std::optional<bool> proposition,
                      const std::function<bool(const ExecutionView&)>& visit) {
  Deepening deepening(context, /*dependencies=*/true);
  deepening.run();
  Solver& solver = deepening.solver();
  refuse_unsupported(context, solver);
  const bool visited_all = solver.each(
      proposition ? has_outcome(solver, *proposition) : finishes(solver), [&](const Execution& execution) {
        const Narrator narrator(solver, execution);
        return visit(ExecutionView(narrator.witness(), [&](std::string_view name) {
          ExecutionView::Pairs pairs;
          solver.evaluate(execution)
              .value(node_named(context.model, name))
              .for_each([&](std::size_t from, std::size_t to) {
                if (narrator.shows(from) && narrator.shows(to))
                  pairs.emplace_back(narrator.index(from), narrator.index(to));
              });
          return pairs;
        }));
      });
  return visited_all && deepening.is_complete() && !deepening.leaves_out_repeats() &&
         !solver.find(overwrites_when_idle(solver));
}

}  // namespace fenceline::checks
