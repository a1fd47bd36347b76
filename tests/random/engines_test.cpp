// The two engines, each with and without its optimisations, must give the same answers.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

#include "random/generate.hpp"

namespace fenceline::random {
namespace {

/// Z3 takes a millisecond for each execution that it counts.
constexpr std::uint64_t most_counted = 100;
/// Without its optimisations, the direct engine tries every candidate execution. Those grow exponentially
/// with the events, so it gets only the programs that have at most this many.
constexpr std::size_t most_events_unoptimised = 9;

/// The comparisons of one program that went through to the end, with a complete list of states.
struct Compared {
  bool with_z3 = false;
  bool with_unoptimised_direct = false;
};

std::string answers(const Result& result) {
  const auto word = [](std::optional<Verdict> verdict) {
    return verdict ? std::array{"no", "yes", "unknown"}.at(static_cast<std::size_t>(*verdict)) : "-";
  };
  std::string text = fmt::format(
      "holds={} assert_fails={} hang={} deadlock_prone={} executions={} complete={}", word(result.holds),
      word(result.assert_fails), word(result.hang), word(result.deadlock_prone),
      result.executions ? std::to_string(*result.executions) : "-", result.states_complete);
  for (const auto& [name, verdict] : result.flags) text += fmt::format(" {}={}", name, word(verdict));
  for (const State& state : result.states) text += fmt::format(" [{}]", fmt::join(state, " "));
  return text;
}

class Engines : public testing::Test {
 protected:
  /// Empty if the engines agree, and also if the direct engine refuses the test or the test is too large.
  /// `compared_` tells those apart.
  std::string disagreement(const Sketch& sketch) {
    const auto test = fenceline::Test::parse(sketch.text());
    const Model model = sketch.model.empty() ? Model::parse(sketch.cat_text()) : builtin(sketch.model);
    Options options{.ask = model.flags(), .survey_progress = false, .bound = 2, .max_states = 200};
    options.ask.insert(options.ask.end(), {"states", "holds", "assert_fails", "hang", "deadlock_prone"});
    compared_ = {};
    try {
      return compare_engines(test, model, options);
    } catch (const InternalError& error) {
      return error.what();
    } catch (const Error& error) {
      if (error.message().starts_with("the direct engine cannot")) return "";
      throw;
    }
  }

  void expect_agreement(unsigned rounds, const std::function<Sketch(Dice&)>& generate) {
    const Seeds seeds(rounds);
    unsigned with_z3 = 0;
    unsigned with_unoptimised_direct = 0;
    for (unsigned seed = seeds.first; seed < seeds.end; ++seed) {
      SCOPED_TRACE(fmt::format("seed {}", seed));
      Dice dice(seed);
      const Sketch sketch = generate(dice);
      const bool agree = disagreement(sketch).empty();
      with_z3 += static_cast<unsigned>(compared_.with_z3);
      with_unoptimised_direct += static_cast<unsigned>(compared_.with_unoptimised_direct);
      if (agree) continue;
      const Sketch least = shrink(sketch, [&](const Sketch& smaller) {
        try {
          return !disagreement(smaller).empty();
        } catch (const Error&) {
          return false;
        }
      });
      ADD_FAILURE() << least.text() << least.model << least.cat_text() << disagreement(least);
    }
    RecordProperty("with_z3", static_cast<int>(with_z3));
    RecordProperty("with_unoptimised_direct", static_cast<int>(with_unoptimised_direct));
    EXPECT_GE(with_z3, seeds.count() / 2);
    EXPECT_GE(with_unoptimised_direct, seeds.count() / 2);
  }

 private:
  const Model& builtin(const std::string& name) {
    if (!models_.contains(name)) models_.emplace(name, Model::builtin(name));
    return models_.at(name);
  }

  std::string compare_engines(const fenceline::Test& test, const Model& model, Options options) {
    options.engine = Engine::Direct;
    std::uint64_t executions = 0;
    const auto count = [&](const ExecutionView&) { return ++executions < 10 * most_counted; };
    for_each_execution(test, model, count, options);
    if (executions == 10 * most_counted) return "";
    if (executions <= most_counted) options.ask.emplace_back("executions");
    std::size_t events = 0;
    options.progress = [&](const Progress& progress) { events = std::max(events, progress.events); };
    const Result first = check(test, model, options);
    if (first.states_capped) return "";
    for (const auto& [engine, optimise] :
         {std::pair(Engine::Z3, true), {Engine::Z3, false}, {Engine::Direct, false}}) {
      options.engine = engine;
      options.optimise = optimise;
      if (engine == Engine::Direct && events > most_events_unoptimised) break;
      Result result = check(test, model, options);
      // Without the static bounds, fewer iterations of a wait are known to be harmless. The check must unroll
      // those, and so may need a higher bound to reach the same verdict.
      if (!optimise && result.states_complete && result.has_unknown() && !first.has_unknown()) {
        Options deeper = options;
        deeper.bound = 4;
        result = check(test, model, deeper);
      }
      const std::string other = answers(result);
      if (other != answers(first))
        return fmt::format("direct: {}\n{}, optimise {}: {}", answers(first),
                           engine == Engine::Z3 ? "z3" : "direct", optimise, other);
      if (optimise || !first.states_complete) continue;
      if (engine == Engine::Z3) compared_.with_z3 = true;
      if (engine == Engine::Direct) compared_.with_unoptimised_direct = true;
    }
    return "";
  }

  std::map<std::string, Model> models_;
  Compared compared_;
};

Language any_language(Dice& dice) {
  return std::array{Language::Cpp, Language::Cuda, Language::Ptx, Language::Vulkan}.at(dice.below(4));
}

std::string any_model(Dice& dice, Language language) {
  std::string model = dice.pick({"sc", "tso", "rc11", "cpp20", "cpp20", "cpp20-strict", "ptx", "vulkan"});
  if (language >= Language::Ptx) model = language == Language::Ptx ? "ptx" : "vulkan";
  return model;
}

TEST_F(Engines, AgreeUnderTheBuiltInModels) {
  expect_agreement(300, [](Dice& dice) {
    Sketch sketch = random_program(dice, any_language(dice));
    sketch.model = any_model(dice, sketch.language);
    return sketch;
  });
}

TEST_F(Engines, AgreeUnderRandomModels) {
  expect_agreement(300, [](Dice& dice) {
    Sketch sketch = random_program(dice, any_language(dice));
    sketch.cat_lines = random_model(dice, sketch.language);
    return sketch;
  });
}

// Symmetry, and the copies of lemmas, apply only to these.
TEST_F(Engines, AgreeOnThreadsThatAreAlike) {
  expect_agreement(100, [](Dice& dice) {
    Sketch sketch = random_program(dice, any_language(dice));
    sketch.threads.assign(3, Sketch::Thread(sketch.threads[0]));
    for (Sketch::Thread& thread : sketch.threads)
      thread.statements.resize(std::min<std::size_t>(thread.statements.size(), 2));
    sketch.observed = {"x", "y"};
    sketch.condition = "exists (x == 2)";
    if (dice.one_in(2)) {
      sketch.cat_lines = random_model(dice, sketch.language);
    } else {
      sketch.model = any_model(dice, sketch.language);
    }
    return sketch;
  });
}

TEST(Shrinker, KeepsOnlyWhatTheFailureNeeds) {
  const Sketch sketch{
      .threads = {{"", {{"a"}, {"b"}}}, {"", {{"c"}, {"d"}}}}, .observed = {"x"}, .cat_lines = {"e"}};
  const Sketch least = shrink(sketch, [](const Sketch& smaller) {
    return smaller.text().find("  b\n") != std::string::npos &&
           smaller.text().find("  c\n") != std::string::npos;
  });
  EXPECT_EQ(least.text(), (Sketch{.threads = {{"", {{"b"}}}, {"", {{"c"}}}}}.text()));
  EXPECT_TRUE(least.cat_lines.empty());
}

}  // namespace
}  // namespace fenceline::random
