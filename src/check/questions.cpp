#include "check/questions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fenceline/suggest.hpp>

namespace fenceline::checks {

void open_questions(const Context& context, Result& result) {
  std::vector<std::string> known = {"states",         "holds",      "assert_fails", "hang",
                                    "deadlock_prone", "executions", "queries"};
  for (const cat::Check& flag : context.model.flags) known.push_back(flag.name);
  std::vector<std::string> asked;
  for (const std::string& question : context.options.ask) {
    asked.push_back(cat::canonical_flag(question));
    if (std::ranges::count(known, asked.back()) > 0) continue;
    throw Error(fmt::format("'{}' is not a question, nor a flag of {}{}", question, context.model.name,
                            suggest(question, known)));
  }
  const auto is_asked = [&](std::string_view question) {
    return asked.empty() ? question != "executions" : std::ranges::count(asked, question) > 0;
  };

  result.states_asked = is_asked("states");
  result.executions_asked = is_asked("executions");
  for (const auto& [question, verdict] :
       {std::pair("holds", &result.holds), std::pair("assert_fails", &result.assert_fails),
        std::pair("hang", &result.hang), std::pair("deadlock_prone", &result.deadlock_prone)}) {
    if (is_asked(question)) *verdict = Verdict::Unknown;
  }
  for (const cat::Check& flag : context.model.flags) {
    if (is_asked(flag.name)) result.flags[flag.name] = Verdict::Unknown;
  }
  if (!is_asked("queries")) return;
  const Source& source = *context.program.source;
  for (const Expectation& line : context.program.expectations) {
    result.queries.push_back({source.flat_text(line.span), source.line(line.span), line.satisfiable,
                              line.supported ? std::optional(Verdict::Unknown) : std::nullopt});
  }
}

}  // namespace fenceline::checks
