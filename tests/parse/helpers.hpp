#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <fenceline/check.hpp>
#include <fenceline/error.hpp>

#include <string>
#include <vector>

namespace fenceline {

/// Whether a verdict is "yes". The test fails unless it is decided, so that "unknown" cannot pass for "no".
inline bool is_yes(std::optional<Verdict> verdict) {
  EXPECT_TRUE(verdict == Verdict::Yes || verdict == Verdict::No) << "the verdict is undecided";
  return verdict == Verdict::Yes;
}

/// Each final state under the test's own model, as "0:r0=1 x=2", joined by "; ".
inline std::string states_of(const Test& test) {
  const Result result = check(test, Model::builtin(test.default_model()), {.ask = {"states"}});
  EXPECT_TRUE(result.states_complete) << test.text().substr(0, 300);
  std::vector<std::string> states;
  for (const State& state : result.states) {
    std::vector<std::string> values;
    values.reserve(state.size());
    for (std::size_t i = 0; i < state.size(); ++i)
      values.push_back(result.variables[i].name + "=" + result.value_text(state, i));
    states.push_back(fmt::format("{}", fmt::join(values, " ")));
  }
  return fmt::format("{}", fmt::join(states, "; "));
}

/// `marked` has a backquote where the error must point, and the message must have `mention` in it.
inline void expect_refusal(std::string marked, const std::string& mention) {
  SCOPED_TRACE(marked.substr(0, 300));
  const std::size_t mark = marked.find('`');
  const std::string before = marked.substr(0, mark);
  try {
    Test::parse(marked.erase(mark, 1));
    ADD_FAILURE() << "the test was accepted";
  } catch (const Error& error) {
    EXPECT_THAT(error.message(), testing::HasSubstr(mention));
    EXPECT_EQ(error.position().line, 1 + std::count(before.begin(), before.end(), '\n'));
    EXPECT_EQ(error.position().column, static_cast<int>(mark - before.rfind('\n')));
  }
}

/// Pairs of an input and what is expected of it.
using Table = std::vector<std::pair<std::string, std::string>>;

}  // namespace fenceline
