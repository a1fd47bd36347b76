// Z3 proposes an execution that one model allows and the other does not. That alone is no difference: its
// test may race, or have the same outcome by another execution. So `check` has the last word, and Z3 proposes
// another.

#include <fenceline/check.hpp>
#include <fenceline/contrast.hpp>
#include <fenceline/error.hpp>

#include <fmt/format.h>

#include <condition_variable>
#include <thread>

#include "contrast/judgement.hpp"
#include "vocabulary/questions.hpp"

namespace fenceline {
namespace contrasting {
namespace {

constexpr int most_events = 8;

/// What tests must show.
struct Aim {
  std::size_t weaker = 0;
  bool is_race = false;
};

/// The candidates of one size, and what the models say of them.
class Round {
 public:
  Round(const std::array<Model, 2>& models, const Dialect& dialect, int size, const Deadline& deadline)
      : solver_(context_, z3::solver::simple()),
        space(solver_, dialect, size, dependencies_of(models)),
        deadline_(deadline) {
    // All is Boolean, so tracking which parts matter only costs time.
    solver_.set("relevancy", 0U);
    for (const Model& model : models) {
      const cat::Model& compiled = model.compiled();
      judgements_.push_back({judge(compiled, space, FenceOrder::Chosen, solver_, deadline)});
      for (const FenceOrder order : {FenceOrder::Forwards, FenceOrder::Backwards}) {
        if (compiled.uses(Base::FenceOrder))
          judgements_.back().push_back(judge(compiled, space, order, solver_, deadline));
      }
    }
  }

  /// What is excluded from now on holds for this aim only.
  void aim_at(Aim aim, bool has_total_coherence) {
    if (std::exchange(has_aim_, true)) solver_.pop();
    solver_.push();
    if (has_total_coherence) solver_.add(space.orders_all_writes());
    const Judgement& own = judgements_[aim.weaker].front();
    solver_.add(own.is_consistent && (aim.is_race ? own.races : !own.races));
    // An execution that races in the other model's terms, but that it forbids, shows a smaller difference or
    // none.
    const std::vector<Judgement>& others = judgements_[1 - aim.weaker];
    if (aim.is_race) solver_.add(!others.front().races);
    for (const Judgement& other : aim.is_race ? std::vector<Judgement>() : others)
      solver_.add(!other.is_consistent);
  }

  /// Throws `Interrupted`.
  std::optional<Candidate> next(Space::Style style) { return solve(space.has_style(style)); }

 private:
  static Space::Dependencies dependencies_of(const std::array<Model, 2>& models) {
    const auto uses = [&](Base base) {
      return models[0].compiled().uses(base) || models[1].compiled().uses(base);
    };
    return {uses(Base::Data) || uses(Base::RealDependency),
            uses(Base::Control) || uses(Base::RealDependency)};
  }

  std::optional<Candidate> solve(const Bit& condition) {
    z3::expr_vector assumptions(context_);
    assumptions.push_back(context_.bool_const(fmt::format("assumption {}", ++assumptions_).c_str()));
    solver_.add(z3::implies(assumptions[0], condition));
    const z3::check_result answer = solver_.check(assumptions);
    deadline_.poll();
    if (answer == z3::unknown)
      throw Interrupted{Interrupted::Cause::SolverGaveUp, "Z3 gave up: " + solver_.reason_unknown()};
    return answer == z3::sat ? std::optional(space.candidate(solver_.get_model())) : std::nullopt;
  }

  z3::context context_;
  z3::solver solver_;

 public:
  Space space;

 private:
  const Deadline& deadline_;
  /// By model, under some orders of the fences. A test that it forbids is forbidden under each.
  std::vector<std::vector<Judgement>> judgements_;
  bool has_aim_ = false;
  int assumptions_ = 0;
  /// Z3 may miss an interrupt that comes as a search starts, so it is repeated.
  std::jthread watcher_{[this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any idle;
    while (!idle.wait_for(lock, stop, std::chrono::milliseconds(20), [&] { return stop.stop_requested(); })) {
      if (deadline_.time_is_up()) context_.interrupt();
    }
  }};
};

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
    for (const Candidate& smaller : found) round.space.exclude_all_with(smaller);
    for (const Space::Style style : styles) {
      while (std::optional<Candidate> candidate = round.next(style)) {
        round.space.exclude(*candidate);
        if (!as_a_difference(*candidate, aim)) continue;
        weaken(*candidate, aim);
        found.push_back(*candidate);
        report(as_a_difference(*candidate, aim).value(), aim);
        if (!how_.all) return;
        round.space.exclude_all_with(*candidate);
      }
    }
  }

  void weaken(Candidate& candidate, Aim aim) {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (const Candidate& weaker : candidate.weakenings(dialect_, how_.all)) {
        if (has_changed || !as_a_difference(weaker, aim)) continue;
        candidate = weaker;
        has_changed = true;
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
  return contrasting::Search(first, second, how, limits).run();
}

}  // namespace fenceline
