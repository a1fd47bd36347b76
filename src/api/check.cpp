#include <fenceline/check.hpp>
#include <fenceline/explain.hpp>

#include "check/explain/explain.hpp"
#include "check/hardware/everywhere.hpp"
#include "support/deadline.hpp"

namespace fenceline {

Result check(const Test& test, const Model& model, const Options& options) {
  Engines engines;
  return checks::run_everywhere(test.program(), model.compiled(), options, engines);
}

bool for_each_execution(const Test& test, const Model& model,
                        const std::function<bool(const ExecutionView&)>& visit, const Options& options) {
  if (test.is_program()) throw Error("only the executions of a litmus test can be visited", {test.file()});
  Engines engines;
  bool visited_all = false;
  interruption_of([&] {
    visited_all =
        checks::visit_everywhere(test.program(), model.compiled(), options, engines, std::nullopt, visit);
  });
  return visited_all;
}

Explanation explain(const Test& test, const Model& model, const ExplainOptions& what,
                    const Options& options) {
  return checks::explain(test.program(), model.compiled(), what, options);
}

}  // namespace fenceline
