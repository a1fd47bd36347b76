#include "check/executions.hpp"

#include <fmt/format.h>

#include <fenceline/suggest.hpp>

#include "check/findings/narrator.hpp"
#include "questions/second_check.hpp"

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
  const questions::Ends ending{.proposition = proposition};
  questions::SecondCheck second_check(context.task);
  return context.engine->each_execution(ending, [&](const Execution& execution) {
    cat::Evaluator& evaluator = second_check.confirm(ending, execution);
    const Narrator narrator(evaluator);
    return visit(ExecutionView(narrator.witness(), [&](std::string_view name) {
      ExecutionView::Pairs pairs;
      evaluator.value(node_named(context.model, name)).for_each([&](std::size_t from, std::size_t to) {
        if (narrator.shows(from) && narrator.shows(to))
          pairs.emplace_back(narrator.index(from), narrator.index(to));
      });
      return pairs;
    }));
  });
}

}  // namespace fenceline::checks
