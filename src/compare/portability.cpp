// Fills the table of a GPU test against kinds of hardware, with few checks. Only `hang` depends on schedulers
// and on lockstep. What ends under a scheduler ends under any that promises more, and a hang is also one
// under any that promises less. And one check of all subgroup sizes settles each of them if it finds nothing.

#include <fenceline/portability.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "check/hardware/cases.hpp"
#include "compare/promises.hpp"
#include "compare/time_share.hpp"
#include "program/program.hpp"
#include "support/deadline.hpp"
#include "vocabulary/questions.hpp"

namespace fenceline {
namespace {

/// The one value that is `given`, or else the `usual` ones and that which the test's own line names.
template <class Value>
std::vector<Value> values_to_try(std::optional<Value> given, std::vector<Value> usual,
                                 std::optional<Value> typed) {
  if (given) return {*given};
  if (typed && std::ranges::count(usual, *typed) == 0) usual.push_back(*typed);
  return usual;
}

bool is_as_fair(const Portability::HangRow& strong, const Portability::HangRow& weak) {
  return promises_as_much(strong.scheduler, weak.scheduler) &&
         promises_as_much(strong.subgroup_scheduler, weak.subgroup_scheduler);
}

bool is_all_open(const Portability::HangRow& row) {
  return std::ranges::all_of(row.hang, [](Verdict hang) { return hang == Verdict::Unknown; });
}

class PortabilitySurvey {
 public:
  PortabilitySurvey(const Test& test, const Model& model, const Options& options)
      : test_(test), model_(model), options_(with_clock_started(options)) {
    options_.survey_progress = false;
  }

  Portability run() {
    if (!traits_.has_workgroups || traits_.has_queries) {
      throw Error("portability is about GPU code, or a litmus test in CUDA, GLSL, PTX or Vulkan",
                  {test_.file()});
    }
    std::vector<std::string> questions = asked();
    const bool asks_hang = std::erase(questions, name_of(QuestionKind::Hang)) > 0;
    lay_out();
    if (!questions.empty()) check_sizes(questions);
    if (asks_hang && is_beyond_help()) {
      note("hangs were not looked for: each size has a violation, and a search that did not finish");
    } else if (asks_hang) {
      check_hangs();
    }
    for (Portability::HangRow& row : table_.hangs) {
      if (!asks_hang) std::ranges::fill(row.hang, Verdict::No);
    }
    weigh_promises(table_);
    if (!asks_hang) table_.hangs.clear();
    return std::move(table_);
  }

 private:
  [[nodiscard]] std::vector<std::string> asked() const {
    const auto is_left_out = [](const std::string& question) {
      return !has_verdict(kind_of(question)) || kind_of(question) == QuestionKind::DeadlockProne;
    };
    if (const auto bad = std::ranges::find_if(options_.ask, is_left_out); bad != options_.ask.end())
      throw Error(fmt::format("portability is about violations, so it cannot ask '{}'", *bad));
    if (!options_.ask.empty()) return options_.ask;
    std::vector<std::string> questions =
        default_questions(model_.flags(), test_.is_program() ? AskedOf::Program : AskedOf::LitmusTest);
    std::erase_if(questions, is_left_out);
    std::erase(questions, name_of(QuestionKind::Holds));
    if (test_.program().condition.span != Span()) questions.push_back(name_of(QuestionKind::Holds));
    return questions;
  }

  /// Chooses the hardware to try, and makes every answer to `hang` unknown.
  void lay_out() {
    const checks::Hardware assumed = checks::assumed_hardware(test_.program(), options_);
    table_.assumed = {assumed.scheduler, assumed.subgroup_scheduler, assumed.lockstep,
                      assumed.independent_lanes, assumed.subgroup_sizes};

    const std::vector<int> usual_sizes = traits_.subgroups == Traits::Subgroups::AnySize
                                             ? checks::vulkan_subgroup_sizes()
                                             : assumed.subgroup_sizes;
    table_.subgroup_sizes = values_to_try(options_.subgroup_size, usual_sizes, typed_.subgroup_size);
    std::ranges::sort(table_.subgroup_sizes);

    using enum Scheduler;
    const bool has_subgroups = traits_.subgroups != Traits::Subgroups::Unstated;
    if (!has_subgroups) note("the test does not say which of its threads share a subgroup");
    const std::vector<Scheduler> of_workgroups =
        values_to_try(options_.scheduler, {Fair, Lobe, HsaObe, Hsa, Obe, Unfair}, {});
    const std::vector<Scheduler> of_subgroups = values_to_try(
        options_.subgroup_scheduler, has_subgroups ? std::vector{Fair, Unfair} : std::vector{Fair},
        typed_.subgroup_scheduler);
    const std::vector<bool> ways = values_to_try(
        options_.lockstep, has_subgroups ? std::vector{false, true} : std::vector{false}, typed_.lockstep);
    const std::vector<Verdict> unknown(table_.subgroup_sizes.size(), Verdict::Unknown);
    for (const Scheduler subgroups : of_subgroups) {
      for (const bool way : ways) {
        for (const Scheduler workgroups : of_workgroups)
          table_.hangs.push_back({workgroups, subgroups, way, unknown});
      }
    }
  }

  /// Whether a check with no size covers exactly those of the table, and they are several.
  [[nodiscard]] bool can_check_all_sizes() const {
    return table_.subgroup_sizes.size() > 1 && !typed_.subgroup_size;
  }

  /// One check may take half the time that is left, so that a slow one does not leave all the rest unknown.
  [[nodiscard]] Result check_on(Options options, std::optional<std::size_t> column) const {
    if (column) options.subgroup_size = table_.subgroup_sizes[*column];
    return check(test_, model_, with_share_of_time(std::move(options), 2));
  }

  void check_sizes(const std::vector<std::string>& questions) {
    Options options = options_;
    options.ask = questions;
    std::optional<Result> of_all;
    if (can_check_all_sizes()) of_all = check_on(options, std::nullopt);
    const bool is_settled = of_all && of_all->findings.empty() && !of_all->has_unknown();
    for (std::size_t column = 0; column < table_.subgroup_sizes.size(); ++column) {
      Result& result = table_.results.emplace_back(is_settled ? *of_all : check_on(options, column));
      result.subgroup_sizes = {table_.subgroup_sizes[column]};
      for (const std::string& text : result.notes) note(text);
    }
  }

  /// No promise can be enough, and each search for a hang in this program would use up its budget too.
  [[nodiscard]] bool is_beyond_help() const {
    return test_.is_program() && !table_.results.empty() &&
           std::ranges::all_of(table_.results,
                               [](const Result& one) { return one.has_violation() && one.has_unknown(); });
  }

  /// The two extremes come first, since either may settle all that lies between. If neither gives any answer,
  /// nor would the rest.
  void check_hangs() {
    for (const bool lockstep : {false, true}) {
      std::vector<const Portability::HangRow*> extremes;
      std::vector<const Portability::HangRow*> between;
      for (const Portability::HangRow& row : table_.hangs) {
        if (row.lockstep == lockstep) (is_extreme(row) ? extremes : between).push_back(&row);
      }
      // The weakest schedulers are last in the table, and most tests end under them.
      std::ranges::reverse(extremes);
      std::ranges::reverse(between);
      for (const Portability::HangRow* const row : extremes) check_row(*row);
      if (std::ranges::all_of(extremes, [](const auto* row) { return is_all_open(*row); })) continue;
      for (const Portability::HangRow* const row : between) check_row(*row);
    }
  }

  /// Its schedulers promise the most of all that are tried, or the least.
  [[nodiscard]] bool is_extreme(const Portability::HangRow& row) const {
    return std::ranges::all_of(table_.hangs, [&](const auto& other) { return is_as_fair(row, other); }) ||
           std::ranges::all_of(table_.hangs, [&](const auto& other) { return is_as_fair(other, row); });
  }

  void check_row(const Portability::HangRow& row) {
    Options options = options_;
    options.ask = {name_of(QuestionKind::Hang)};
    options.scheduler = row.scheduler;
    options.subgroup_scheduler = row.subgroup_scheduler;
    options.lockstep = row.lockstep;
    std::optional<Result> of_all;
    if (is_all_open(row) && can_check_all_sizes()) of_all = check_on(options, std::nullopt);
    for (std::size_t column = 0; column < row.hang.size(); ++column) {
      if (row.hang[column] != Verdict::Unknown) continue;
      Verdict hang = of_all ? hang_with_size(*of_all, table_.subgroup_sizes[column]) : Verdict::Unknown;
      if (hang == Verdict::Unknown) {
        const Result result = check_on(options, column);
        hang = result.hang.value();
        for (const std::string& text : hang == Verdict::Unknown ? result.notes : result.translation_notes)
          note(text);
      }
      spread(row, column, hang);
    }
  }

  /// What a check of all sizes proves about one. Its "yes" hides whether the other sizes end or are unknown.
  static Verdict hang_with_size(const Result& of_all, int size) {
    if (of_all.hang != Verdict::Yes) return of_all.hang.value();
    const auto has_size = [&](const Finding& hang) {
      return hang.subgroup_sizes.empty() || std::ranges::count(hang.subgroup_sizes, size) > 0;
    };
    return std::ranges::any_of(of_all.findings, has_size) ? Verdict::Yes : Verdict::Unknown;
  }

  /// Gives the answer of `row` to it, and to each other row that it settles.
  void spread(const Portability::HangRow& row, std::size_t column, Verdict hang) {
    if (hang == Verdict::Unknown) return;
    for (Portability::HangRow& other : table_.hangs) {
      const bool follows = hang == Verdict::No ? is_as_fair(other, row) : is_as_fair(row, other);
      if (other.lockstep != row.lockstep || !follows) continue;
      if (other.hang[column] != Verdict::Unknown && other.hang[column] != hang)
        throw InternalError("a test hangs under one scheduler, and ends under a weaker one");
      other.hang[column] = hang;
    }
  }

  void note(const std::string& text) {
    if (std::ranges::count(table_.notes, text) == 0) table_.notes.push_back(text);
  }

  const Test& test_;
  const Model& model_;
  Options options_;
  const Traits& traits_ = test_.program().traits;
  const Assumptions& typed_ = test_.program().assumptions;
  Portability table_{test_.file(), test_.name(), model_.name()};
};

}  // namespace

Portability portability(const Test& test, const Model& model, const Options& options) {
  return PortabilitySurvey(test, model, options).run();
}

}  // namespace fenceline
