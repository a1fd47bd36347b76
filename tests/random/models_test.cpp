// What does not change a model's executions must change no verdict; and what is derived from a model must be
// true of its executions.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

#include <regex>

#include "cat/model.hpp"
#include "random/generate.hpp"

namespace fenceline::random {
namespace {

/// The text of a built-in or a random model for the sketch. It declares nothing.
std::string some_model(Dice& dice, Sketch& sketch) {
  if (dice.one_in(2)) {
    sketch.cat_lines = random_model(dice, sketch.language);
    return std::regex_replace(sketch.cat_text(), std::regex(R"(\(\* fenceline:.*)"), "");
  }
  const std::string name = sketch.language == Language::Ptx      ? "ptx"
                           : sketch.language == Language::Vulkan ? "vulkan"
                                                                 : dice.pick({"sc", "tso", "rc11", "cpp20"});
  return std::regex_replace(Model::builtin_text_with_includes(name), std::regex(R"(\(\* fenceline:.*)"), "");
}

std::string changed_harmlessly(Dice& dice, const std::string& text) {
  switch (dice.below(4)) {
    case 0:
      return text +
             dice.pick({"flag ~empty (sdep | rf)+ & id as added", "flag ~empty addr | data | ctrl as added",
                        "flag empty po; rf as added", "flag ~empty sdep as added"});
    case 1:
      return text + dice.pick({"let unused = CON", "let unused = SEMAV", "let unused = po \\ sdep",
                               "let rec unused = NA | domain(rf; [unused])", "let sw = 0"});
    case 2:
      return text + dice.pick({"acyclic po", "irreflexive co", "empty sdep \\ po",
                               "acyclic addr | data | ctrl", "empty rf \\ loc", "acyclic rf"});
    default:
      // The random programs have no `atomic::wait` and no lifetimes, which are what need `hb` by name.
      return std::regex_replace(text, std::regex(R"(\b(hb|sw|named|eco|psc|causality)\b)"), "my-$1");
  }
}

std::string verdicts(const fenceline::Test& test, const Model& model, const std::vector<std::string>& flags,
                     Engine engine) {
  const Result result =
      check(test, model, {.survey_progress = false, .bound = 3, .max_states = 200, .engine = engine});
  const auto number = [](std::optional<Verdict> verdict) { return static_cast<int>(verdict.value()); };
  std::string text = fmt::format("holds={} assert_fails={} hang={} deadlock_prone={} complete={}",
                                 number(result.holds), number(result.assert_fails), number(result.hang),
                                 number(result.deadlock_prone), result.states_complete);
  for (const std::string& flag : flags) text += fmt::format(" {}={}", flag, number(result.flags.at(flag)));
  return result.states_complete ? fmt::format("{} {}", text, result.states) : text;
}

TEST(Models, AFlagADefinitionARedundantAxiomOrARenamingChangesNoVerdict) {
  const Seeds seeds(200);
  unsigned compared = 0;
  for (unsigned seed = seeds.first; seed < seeds.end; ++seed) {
    Dice dice(seed);
    Sketch sketch =
        random_program(dice, std::array{Language::Cpp, Language::Ptx, Language::Vulkan}.at(dice.below(3)));
    // Otherwise an axiom with one of our own names would say which tool the model is for.
    const std::string text = some_model(dice, sketch) + "\n(* fenceline: dialect fenceline *)\n";
    const std::string other = changed_harmlessly(dice, text);
    SCOPED_TRACE(fmt::format("seed {}\n{}{}", seed, sketch.text(), sketch.cat_text()));
    const auto test = fenceline::Test::parse(sketch.text());
    const Model model = Model::parse(text);
    EXPECT_EQ(model.compiled().properties.total_coherence,
              Model::parse(other).compiled().properties.total_coherence);
    // The explorer decides some questions that Z3 leaves unknown, but takes no model with other uses of
    // `sdep`.
    const bool adds_sdep = other.starts_with(text) && other.find("sdep", text.size()) != std::string::npos;
    const Engine engine = adds_sdep ? Engine::Z3 : Engine::Auto;
    try {
      const std::string before = verdicts(test, model, model.flags(), engine);
      EXPECT_EQ(before, verdicts(test, Model::parse(other), model.flags(), engine))
          << other.substr(other.rfind('\n'));
      // Two results that are both undecided show nothing.
      compared += static_cast<unsigned>(before.find("complete=true") != std::string::npos);
    } catch (const NotExpressible&) {
      // The model's names fit the C vocabulary, which has no proxies or aliases.
    }
  }
  RecordProperty("compared", static_cast<int>(compared));
  EXPECT_GE(compared, seeds.count() * 3 / 4);
}

TEST(Models, NoExecutionBreaksADerivedProperty) {
  const Seeds seeds(200);
  unsigned tested = 0;
  for (unsigned seed = seeds.first; seed < seeds.end; ++seed) {
    Dice dice(seed);
    Sketch sketch = random_program(dice, Language::Cpp, {.loops = false});
    std::string text = some_model(dice, sketch) + "\n";
    const cat::Properties properties = Model::parse(text).compiled().properties;
    const std::size_t length = text.size();
    for (const auto& [is_shown, failure] :
         {std::pair(properties.coherence, "(po-loc | rf | co | fr)+ & id"),
          {properties.atomicity, "rmw & (fr; co)"},
          {properties.no_load_buffering, "(po | rf)+ & id"},
          {properties.no_dependency_cycle, "(addr | data | ctrl | rf)+ & id"},
          {properties.no_thin_air, "(sdep | rf)+ & id"}}) {
      if (is_shown) text += fmt::format("flag ~empty {} as broken\n", failure);
    }
    if (text.size() == length) continue;
    ++tested;
    // Without its optimisations, the search does not rely on the properties.
    const Options options{.ask = {"broken"}, .engine = Engine::Z3, .optimise = false};
    EXPECT_EQ(check(fenceline::Test::parse(sketch.text()), Model::parse(text), options).flags.at("broken"),
              Verdict::No)
        << "seed " << seed << "\n"
        << sketch.text() << sketch.cat_text();
  }
  EXPECT_GE(tested, seeds.count() / 2);
}

}  // namespace
}  // namespace fenceline::random
