#include "check/queries.hpp"

#include <algorithm>
#include <map>

#include "questions/inquiry.hpp"

namespace fenceline::checks {
namespace {

/// Answers the queries that are about the model with availability chains, or those about the one without.
void answer_some_queries(const Context& context, bool no_chains, std::vector<Query>& queries) {
  questions::Inquiry inquiry(context.task);
  std::map<std::size_t, const questions::Asked*> asked;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const Expectation& line = context.program.expectations[i];
    if (line.supported && line.no_chains == no_chains)
      asked[i] = &inquiry.ask(questions::Ends{.races = line.race});
  }
  context.engine->answer(inquiry);
  for (const auto& [i, answer] : asked) queries[i].satisfiable = answer->verdict();
}

}  // namespace

void answer_queries(const Context& context, std::vector<Query>& queries) {
  if (queries.empty()) return;
  answer_some_queries(context, /*no_chains=*/false, queries);
  const auto needs_no_chains = [](const Expectation& line) { return line.supported && line.no_chains; };
  if (std::ranges::none_of(context.program.expectations, needs_no_chains)) return;
  ModelOptions options = context.model.options;
  options.variants.emplace_back("nochains");
  const cat::Model model = cat::compile(context.model.source, options, context.model.origin);
  answer_some_queries({context.program, model, context.options, context.engines}, /*no_chains=*/true,
                      queries);
}

}  // namespace fenceline::checks
