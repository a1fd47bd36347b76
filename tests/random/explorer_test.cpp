// The explorer, with and without each reduction, must agree with the direct engine and with Z3 on all that
// both decide.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

#include <algorithm>

#include "random/generate.hpp"

namespace fenceline::random {
namespace {

/// Z3 takes a millisecond for each execution that it counts.
constexpr std::uint64_t most_executions = 200;
/// Keeps the loops that nothing covers from taking seconds.
constexpr int loop_bound = 4;

std::vector<std::pair<std::string, std::optional<Verdict>>> verdicts_of(const Result& result) {
  std::vector<std::pair<std::string, std::optional<Verdict>>> all = {
      {"holds", result.holds},
      {"assert_fails", result.assert_fails},
      {"hang", result.hang},
      {"deadlock_prone", result.deadlock_prone}};
  all.insert(all.end(), result.flags.begin(), result.flags.end());
  return all;
}

/// What the first result says and the second denies, or nothing.
std::string contradiction(const Result& first, const Result& second) {
  const auto own = verdicts_of(first);
  const auto others = verdicts_of(second);
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (own[i].second == Verdict::Yes && others.at(i).second == Verdict::No) return own[i].first;
  }
  for (const State& state : first.states) {
    if (second.states_complete && std::ranges::count(second.states, state) == 0)
      return fmt::format("the state {}", fmt::join(state, " "));
  }
  if (first.executions && second.executions && first.executions != second.executions)
    return fmt::format("{} executions, not {}", *first.executions, *second.executions);
  return "";
}

bool is_decided(const Result& result) { return result.states_complete && !result.has_unknown(); }

class Explorer : public testing::Test {
 protected:
  void expect_agreement(unsigned rounds, double least_share, const std::function<Sketch(Dice&)>& generate) {
    const Seeds seeds(rounds);
    unsigned decided = 0;
    for (unsigned seed = seeds.first; seed < seeds.end; ++seed) {
      Dice dice(seed);
      const Sketch sketch = generate(dice);
      const auto scheduler = static_cast<Scheduler>(dice.one_in(4) ? dice.below(scheduler_names.size()) : 0);
      const bool agree = disagreement(sketch, scheduler).empty();
      decided += static_cast<unsigned>(both_decide_);
      if (agree) continue;
      const Sketch least = shrink(sketch, [&](const Sketch& smaller) {
        try {
          return !disagreement(smaller, scheduler).empty();
        } catch (const Error&) {
          return false;
        }
      });
      ADD_FAILURE() << "seed " << seed << ", " << scheduler_names.at(static_cast<int>(scheduler)) << "\n"
                    << least.text() << least.model << least.cat_text() << "\n"
                    << disagreement(least, scheduler);
    }
    RecordProperty("decided", static_cast<int>(decided));
    EXPECT_GE(decided, seeds.count() * least_share);
  }

 private:
  std::string disagreement(const Sketch& sketch, Scheduler scheduler) {
    const auto test = fenceline::Test::parse(sketch.text());
    if (!sketch.model.empty() && !models_.contains(sketch.model))
      models_.emplace(sketch.model, Model::builtin(sketch.model));
    const Model model = sketch.model.empty() ? Model::parse(sketch.cat_text()) : models_.at(sketch.model);
    Options options{.ask = model.flags(),
                    .scheduler = scheduler,
                    .survey_progress = false,
                    .bound = loop_bound,
                    .max_states = 500};
    options.ask.insert(options.ask.end(), {"states", "holds", "assert_fails", "hang", "deadlock_prone"});
    // It only gives up on the rare test that is too large. No answer depends on it.
    options.timeout = std::chrono::seconds(2);
    both_decide_ = false;
    try {
      return compare_engines(test, model, options);
    } catch (const InternalError& error) {
      return error.what();
    } catch (const Error& error) {
      if (error.message().find("the explorer cannot") != std::string::npos) return "";
      throw;
    }
  }

  std::string compare_engines(const fenceline::Test& test, const Model& model, Options options) {
    std::vector<std::pair<std::string, Result>> results;
    const auto add = [&](std::string name, const Options& its) {
      results.emplace_back(std::move(name), check(test, model, its));
    };
    options.engine = Engine::Explore;
    add("explore", options);
    if (!results[0].second.notes.empty() &&
        results[0].second.notes.back().find("timeout") != std::string::npos)
      return "";
    for (const auto& [name, reduction] : {std::pair("waiting", &Reductions::waiting),
                                          {"confirming", &Reductions::confirming},
                                          {"symmetry", &Reductions::symmetry},
                                          {"commuting", &Reductions::commuting}}) {
      Options without = options;
      without.reductions.*reduction = false;
      add(fmt::format("explore without {}", name), without);
    }
    Options counting = options;
    counting.optimise = false;
    counting.ask.emplace_back("executions");
    add("explore without reductions", counting);
    if (results.back().second.executions.value_or(most_executions) < most_executions)
      options.ask.emplace_back("executions");
    options.engine = Engine::Z3;
    add("z3", options);
    both_decide_ = is_decided(results[0].second) && is_decided(results.back().second);
    options.engine = Engine::Direct;
    try {
      if (results.back().second.executions) add("direct", options);
    } catch (const Error& error) {
      if (!error.message().starts_with("the direct engine cannot")) throw;
    }
    for (const auto& [name, result] : results) {
      for (const auto& [other_name, other] : results) {
        if (const std::string what = contradiction(result, other); !what.empty())
          return fmt::format("{} finds {}, but {} denies it", name, what, other_name);
      }
    }
    return "";
  }

  std::map<std::string, Model> models_;
  bool both_decide_ = false;
};

std::string any_cpu_model(Dice& dice) {
  return dice.pick({"sc", "tso", "rc11", "rc11", "cpp20", "cpp20", "cpp20", "cpp20-strict"});
}

TEST_F(Explorer, AgreesOnLitmusTests) {
  expect_agreement(400, 0.9, [](Dice& dice) {
    Sketch sketch = random_program(dice, dice.one_in(3) ? Language::Cuda : Language::Cpp);
    sketch.model = any_cpu_model(dice);
    return sketch;
  });
}

TEST_F(Explorer, AgreesUnderTheModelsOfGpus) {
  expect_agreement(300, 0.6, [](Dice& dice) {
    const Language language = std::array{Language::Cuda, Language::Ptx, Language::Vulkan}.at(dice.below(3));
    Sketch sketch = random_program(dice, language);
    sketch.model =
        language == Language::Vulkan || (language == Language::Cuda && dice.one_in(3)) ? "vulkan" : "ptx";
    return sketch;
  });
}

TEST_F(Explorer, AgreesOnAlgorithmsUnderTheModelsOfGpus) {
  expect_agreement(60, 0.4, [](Dice& dice) {
    Sketch sketch = dice.one_in(3) ? random_load_buffering(dice) : random_algorithm(dice);
    sketch.model = dice.pick({"ptx", "vulkan"});
    return sketch;
  });
}

TEST_F(Explorer, AgreesOnExitsThatOpenBarriers) {
  expect_agreement(100, 0.4, [](Dice& dice) {
    Sketch sketch = random_exits(dice);
    sketch.model = dice.pick({"ptx", "ptx", "vulkan"});
    return sketch;
  });
}

TEST_F(Explorer, AgreesOnExitsWhereThreadsRunInOrder) {
  // Under these models the explorer refuses `__syncwarp`, which most of the programs have.
  expect_agreement(200, 0.1, [](Dice& dice) {
    Sketch sketch = random_exits(dice);
    sketch.model = dice.pick({"sc", "tso", "rc11"});
    return sketch;
  });
}

TEST_F(Explorer, AgreesOnAlgorithms) {
  expect_agreement(100, 0.7, [](Dice& dice) {
    Sketch sketch = random_algorithm(dice);
    sketch.model = any_cpu_model(dice);
    return sketch;
  });
}

TEST_F(Explorer, AgreesOnLoadBuffering) {
  expect_agreement(200, 0.6, [](Dice& dice) {
    Sketch sketch = random_load_buffering(dice);
    sketch.model = "cpp20";
    return sketch;
  });
}

TEST_F(Explorer, AgreesUnderModelsThatItChecksStepByStep) {
  expect_agreement(100, 0.6, [](Dice& dice) {
    Sketch sketch = dice.one_in(2) ? random_algorithm(dice) : random_program(dice, Language::Cpp);
    sketch.cat_lines = random_path_model(dice);
    return sketch;
  });
}

TEST_F(Explorer, AgreesUnderAnyModel) {
  expect_agreement(300, 0.2, [](Dice& dice) {
    Sketch sketch = random_program(dice, Language::Cpp);
    sketch.cat_lines = random_model(dice, Language::Cpp);
    sketch.cat_lines.push_back(dice.pick({"acyclic po | rf", "acyclic sdep | rf"}));
    return sketch;
  });
}

}  // namespace
}  // namespace fenceline::random
