// Z3 proposes an execution that one model allows and the other does not. That alone is no difference: its
// test may race, or have the same outcome by another execution. So `check` has the last word, and Z3 proposes
// another.

#include <fenceline/check.hpp>
#include <fenceline/contrast.hpp>
#include <fenceline/error.hpp>

#include <fmt/format.h>

#include "contrast/round.hpp"
#include "vocabulary/questions.hpp"

namespace fenceline {
namespace contrasting {
namespace {

constexpr int most_events = 8;

class Search {
 public:
  Search(const Model& first, const Model& second, const ContrastOptions& how, const Options& limits)
      : models_{first, second},
        how_(how),
        dialect_(first.compiled().vocabulary, second.compiled().vocabulary),
        limits_(with_clock_started({.survey_progress = false,
                                    .timeout = limits.timeout,
                                    .started = limits.started,
                                    .max_memory = limits.max_memory,
                                    .cancel = limits.cancel})),
        deadline_(limits_) {
    for (std::size_t side = 0; side < 2; ++side)
      result_.models.at(side) = how.names.at(side).empty() ? models_.at(side).name() : how.names.at(side);
    result_.searched = dialect_.description();
    if (is_of_cpu(first.compiled().vocabulary) || is_of_cpu(second.compiled().vocabulary))
      result_.searched += ", which the standard mapping compiles for a CPU";
  }

  Contrast run() {
    const int last = how_.events.value_or(how_.all ? 4 : 6);
    const std::optional<Interrupted> interruption = interruption_of([&] {
      try {
        for (int size = 1; size <= last && (how_.events || how_.all || !has_found_an_outcome()); ++size)
          search(size);
      } catch (const z3::exception& error) {
        deadline_.poll();
        throw Interrupted{Interrupted::Cause::SolverGaveUp, fmt::format("Z3 gave up: {}", error.msg())};
      }
    });
    if (interruption) result_.cut_short = interruption->reason;
    // An outcome says more than a race.
    std::erase_if(result_.differences, [&](const Contrast::Difference& one) {
      return !how_.all && one.is_race && has_found({one.weaker, false});
    });
    return std::move(result_);
  }

 private:
  [[nodiscard]] static bool has_races(const Model& model) {
    return std::ranges::count(model.flags(), name_of(QuestionKind::Race)) > 0;
  }
  [[nodiscard]] bool has_found(Aim aim) const {
    return !found_.at(aim.weaker).at(static_cast<std::size_t>(aim.is_race)).empty();
  }

  [[nodiscard]] bool has_found_an_outcome() const { return has_found({0, false}) || has_found({1, false}); }

  void search(int size) {
    using enum Space::Style;
    Round round(models_, dialect_, size, deadline_);
    // Tests that are easy to read come first. They are also the quickest to find.
    const std::vector<Space::Style> styles = {Classic, Simple, Rich, Any};
    const bool ends_early = !how_.events && !how_.all;
    for (const std::vector<Space::Style>& some :
         ends_early ? std::vector<std::vector<Space::Style>>{{Classic, Simple}, {Rich, Any}}
                    : std::vector(1, styles)) {
      for (std::size_t weaker = 0; weaker < 2; ++weaker) pursue(round, {weaker, false}, some);
      if (ends_early && has_found_an_outcome()) return;
    }
    for (std::size_t weaker = 0; weaker < 2; ++weaker) {
      if (std::ranges::all_of(models_, has_races)) pursue(round, {weaker, true}, {Any});
      if (!is_done({weaker, true})) result_.proved_events.at(weaker) = size;
    }
  }

  [[nodiscard]] bool is_done(Aim aim) const {
    return !how_.all && (has_found(aim) || has_found({aim.weaker, false}));
  }

  void pursue(Round& round, Aim aim, const std::vector<Space::Style>& styles) {
    if (is_done(aim)) return;
    std::vector<Candidate>& found = found_.at(aim.weaker).at(static_cast<std::size_t>(aim.is_race));
    round.aim_at(aim, models_.at(aim.weaker).compiled().properties.total_coherence);
    for (const Candidate& smaller : found) round.space().exclude_all_with(smaller);
    for (const Space::Style style : styles) {
      while (std::optional<Candidate> candidate = round.next(style)) {
        round.space().exclude(*candidate);
        std::optional<Candidate> written = as_a_difference(*candidate, aim);
        if (!written) continue;
        weaken(*candidate, *written, aim);
        found.push_back(*candidate);
        report(*written, aim);
        if (!how_.all) return;
        round.space().exclude_all_with(*candidate);
      }
    }
  }

  /// Keeps `written` the form of the candidate that shows the difference.
  void weaken(Candidate& candidate, Candidate& written, Aim aim) {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (const Candidate& weaker : candidate.weakenings(dialect_, how_.all)) {
        std::optional<Candidate> difference = as_a_difference(weaker, aim);
        if (!difference) continue;
        candidate = weaker;
        written = std::move(*difference);
        has_changed = true;
        break;
      }
    }
  }

  /// The candidate as it must be written to show the difference, if it does.
  std::optional<Candidate> as_a_difference(const Candidate& candidate, Aim aim) {
    const std::string text = text_of(candidate, dialect_, "candidate");
    if (differs(text, aim)) return candidate;
    const Candidate guarded = candidate.guarded(dialect_);
    const std::string other = text_of(guarded, dialect_, "candidate");
    return other != text && differs(other, aim) ? std::optional(guarded) : std::nullopt;
  }

  bool differs(const std::string& text, Aim aim) {
    const Test test = Test::parse(text);
    for (const std::size_t side : {aim.weaker, 1 - aim.weaker}) {
      const Result result = check(test, models_.at(side), options_for(models_.at(side)));
      deadline_.poll();
      if (result.has_unknown())
        throw Interrupted{Interrupted::Cause::SolverGaveUp,
                          "a test could not be decided: " + result.notes.back()};
      const bool is_weaker = side == aim.weaker;
      if ((result.race() == Verdict::Yes) != (aim.is_race && is_weaker) ||
          (!aim.is_race && (result.holds == Verdict::Yes) != is_weaker))
        return false;
    }
    return true;
  }

  [[nodiscard]] Options options_for(const Model& model) const {
    Options options = limits_;
    options.ask = {name_of(QuestionKind::Holds)};
    if (has_races(model)) options.ask.push_back(name_of(QuestionKind::Race));
    return options;
  }

  void report(const Candidate& candidate, Aim aim) {
    const std::string name = fmt::format("difference-{}", result_.differences.size() + 1);
    const Test test = Test::parse(text_of(candidate, dialect_, name), {.file = name + ".litmus"});
    const auto explanation = [&](std::size_t side) {
      return explain(test, models_.at(side), {}, options_for(models_.at(side)));
    };
    result_.differences.push_back({aim.weaker, aim.is_race, static_cast<int>(candidate.steps.size()), test,
                                   explanation(aim.weaker), explanation(1 - aim.weaker)});
  }

  std::array<Model, 2> models_;
  const ContrastOptions& how_;
  Dialect dialect_;
  Options limits_;
  Deadline deadline_;
  /// By `Aim`.
  std::array<std::array<std::vector<Candidate>, 2>, 2> found_;
  Contrast result_;
};

}  // namespace
}  // namespace contrasting

Contrast contrast(const Model& first, const Model& second, const ContrastOptions& how,
                  const Options& limits) {
  if (how.events && (*how.events < 1 || *how.events > contrasting::most_events))
    throw Error(fmt::format("the events of a test must be from 1 to {}", contrasting::most_events));
  for (const Model* model : {&first, &second}) {
    const cat::Model& compiled = model->compiled();
    if (compiled.vocabulary == Vocabulary::Linux)
      throw Error(
          fmt::format("contrast cannot take {}, since it writes no tests for the kernel", model->name()));
    if (!compiled.orders.empty() || compiled.uses(Base::SameValue))
      throw Error(
          fmt::format("contrast cannot take {}, which chooses an order other than co, or compares values",
                      model->name()));
  }
  return contrasting::Search(first, second, how, limits).run();
}

}  // namespace fenceline
