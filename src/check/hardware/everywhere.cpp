// The engines check one kind of hardware at a time. Here each case is checked in turn, the results are
// merged, and a finding that only some hardware has says which.

#include "check/hardware/everywhere.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "check/executions.hpp"
#include "check/hardware/cases.hpp"
#include "check/hardware/merge.hpp"
#include "vocabulary/questions.hpp"

namespace fenceline::checks {
namespace {

/// "4, 8 or 16".
std::string list_sizes(const std::vector<int>& sizes) {
  if (sizes.size() == 1) return std::to_string(sizes.front());
  return fmt::format("{} or {}", fmt::join(sizes.begin(), sizes.end() - 1, ", "), sizes.back());
}

/// "--no-lockstep, or a line Lockstep=no in the test". A real program has no such lines.
std::string ways_to_say(const Result& result, std::string_view option, std::string_view line) {
  return result.is_program ? std::string(option) : fmt::format("{}, or a line {} in the test", option, line);
}

/// How to assume the scheduler that a hang lacks, or nothing if it lacks none.
std::string advise_scheduler(const Result& result, const Finding& hang) {
  const auto name = [](Scheduler scheduler) { return scheduler_names[static_cast<std::size_t>(scheduler)]; };
  // Of those that would do, the one that promises least.
  for (const Scheduler other : {Scheduler::Obe, Scheduler::Lobe, Scheduler::HsaObe, Scheduler::Fair}) {
    const std::pair ends{other, Verdict::No};
    if (other == result.scheduler || std::ranges::count(result.needs.schedulers, ends) == 0) continue;
    return fmt::format(
        "this happens under the scheduler {}, and not under {}: if yours promises that much, say so with {}",
        name(result.scheduler), name(other),
        ways_to_say(result, fmt::format("--scheduler {}", name(other)),
                    fmt::format("Scheduler={}", name(other))));
  }
  const bool stalls = std::ranges::count(hang.witness.threads, "not scheduled", &Witness::Thread::fate) > 0;
  if (!stalls || result.scheduler == Scheduler::Fair || result.subgroup_scheduler != Scheduler::Fair)
    return {};
  return fmt::format(
      "the scheduler {} need not run that thread while others wait for it: if yours does, say so with {}",
      name(result.scheduler), ways_to_say(result, "--scheduler fair", "Scheduler=fair"));
}

class Sweep {
 public:
  Sweep(const Program& program, const cat::Model& model, const Options& options, Engines& engines,
        Replay* replay)
      : program_(program),
        model_(model),
        options_(with_clock_started(options)),
        hardware_(assumed_hardware(program, options)),
        engines_(engines),
        replay_(replay) {}

  Result run() {
    std::vector<Case> cases = cases_of(program_, model_, options_);
    // A search that ends at its first fault starts with the most common size.
    if (stops_early())
      std::stable_partition(cases.begin(), cases.end(),
                            [](const Case& one) { return std::ranges::count(one.subgroup_sizes, 32) > 0; });
    has_many_sizes_ = cases.size() > 1;
    std::vector<std::string> counts;
    std::map<std::string, std::set<int>> noted_with;
    for (const Case& one : cases) {
      Result result = check_case(one);
      if (result.executions)
        counts.push_back(fmt::format("{} with {}", *result.executions, list_sizes(one.subgroup_sizes)));
      for (const std::string& note : result.notes)
        noted_with[note].insert(one.subgroup_sizes.begin(), one.subgroup_sizes.end());
      if (&one == &cases.front()) {
        all_ = std::move(result);
      } else {
        merge_results(all_, std::move(result), options_.max_states);
      }
      if (!is_settled()) continue;
      is_first_case_ = &one == &cases.front();
      if (stops_early()) doubt_what_is_left(&one != &cases.back());
      break;
    }
    for (std::string& note : all_.notes) {
      const std::vector<int> sizes(noted_with[note].begin(), noted_with[note].end());
      if (replay_ == nullptr && !is_settled() && !sizes.empty() &&
          sizes.size() < hardware_.subgroup_sizes.size())
        note = fmt::format("with {} lanes in a subgroup, {}", list_sizes(sizes), note);
    }
    if (has_many_sizes_ && all_.executions)
      all_.notes.push_back(
          fmt::format("the number of executions is {} lanes in a subgroup", fmt::join(counts, "; ")));
    const bool never_waits = program_.gpu && std::ranges::all_of(cases, [&](const Case& one) {
                               return ends_in_lockstep_.contains(*one.options.subgroup_size);
                             });
    if (all_.hang && hardware_.lockstep && hardware_.independent_lanes && !is_settled() && !never_waits &&
        !(program_.gpu && all_.hang == Verdict::Unknown))
      seek_hang_in_lockstep(lockstep_cases_of(program_, options_));
    if (program_.gpu && all_.needs.lockstep == Verdict::No) all_.needs.lockstep.reset();
    if (all_.needs.lockstep == Verdict::No) survey_lockstep_in_other_sizes();
    describe_hardware();
    return std::move(all_);
  }

 private:
  /// A check with a replay is for its first fault only.
  [[nodiscard]] bool is_settled() const {
    if (replay_ != nullptr) return all_.has_violation() || all_.deadlock_prone == Verdict::Yes;
    return stops_early() && (all_.race() == Verdict::Yes || all_.assert_fails == Verdict::Yes ||
                             all_.memory_error == Verdict::Yes || all_.hang == Verdict::Yes);
  }
  [[nodiscard]] bool stops_early() const {
    return program_.gpu && !options_.keep_going && options_.ask.empty();
  }

  /// A "no" is for all the hardware, so it needs the cases that a violation has cut off.
  void doubt_what_is_left(bool has_other_sizes) {
    for (const std::string& question : questions_with_verdicts(all_)) {
      const bool is_left = has_other_sizes || (kind_of(question) == QuestionKind::Hang &&
                                               hardware_.lockstep && hardware_.independent_lanes);
      if (is_left && verdict_on(all_, question) == Verdict::No) set_verdict(all_, question, Verdict::Unknown);
    }
  }

  Result check_case(const Case& one) {
    Result result = checks::run(program_, model_, one.options, engines_, replay_);
    for (Finding& finding : result.findings) {
      found_with_[finding.question].insert(one.subgroup_sizes.begin(), one.subgroup_sizes.end());
      if (has_many_sizes_) finding.witness.subgroup_size = one.options.subgroup_size;
    }
    if (result.needs.lockstep == Verdict::No || (*one.options.lockstep && result.hang == Verdict::No))
      ends_in_lockstep_.insert(*one.options.subgroup_size);
    return result;
  }

  void seek_hang_in_lockstep(const std::vector<Case>& cases) {
    has_many_sizes_ = has_many_sizes_ || cases.size() > 1;
    const bool ends_otherwise = all_.hang == Verdict::No;
    for (const Case& one : cases) {
      const auto hangs_anyway = [&](int size) {
        return found_with_[name_of(QuestionKind::Hang)].contains(size);
      };
      if (std::ranges::all_of(one.subgroup_sizes, hangs_anyway)) continue;
      const bool is_fair =
          one.options.scheduler == Scheduler::Fair && one.options.subgroup_scheduler == Scheduler::Fair;
      if (is_fair && ends_in_lockstep_.contains(*one.options.subgroup_size)) continue;
      Result result = check_case(one);
      for (Finding& finding : result.findings) finding.needs_lockstep = ends_otherwise;
      if (ends_otherwise && result.hang != Verdict::No)
        all_.needs.lockstep = on_either(all_.needs.lockstep.value_or(Verdict::No), result.hang.value());
      merge_hang(all_, std::move(result));
      if (is_settled()) return;
    }
  }

  /// Sizes that are one case with independent lanes may differ in lockstep, and the survey has seen only one.
  void survey_lockstep_in_other_sizes() {
    for (Case& one : lockstep_cases_of(program_, options_)) {
      if (all_.needs.lockstep == Verdict::Yes) return;
      if (ends_in_lockstep_.contains(*one.options.subgroup_size)) continue;
      one.options.scheduler = one.options.subgroup_scheduler = Scheduler::Fair;
      const Result result = checks::run(program_, model_, one.options, engines_);
      all_.needs.lockstep = on_either(all_.needs.lockstep.value(), result.hang.value());
    }
  }

  void describe_hardware() {
    all_.scheduler = hardware_.scheduler;
    all_.subgroup_scheduler = hardware_.subgroup_scheduler;
    all_.lockstep = hardware_.lockstep;
    all_.independent_lanes = hardware_.independent_lanes;
    if (program_.traits.subgroups == Traits::Subgroups::AnySize || options_.subgroup_size ||
        program_.assumptions.subgroup_size)
      all_.subgroup_sizes = hardware_.subgroup_sizes;
    if (replay_ != nullptr) return;
    for (Finding& finding : all_.findings) describe_finding(finding);
  }

  void describe_finding(Finding& finding) {
    if (const std::set<int>& sizes = found_with_[finding.question];
        sizes.size() < hardware_.subgroup_sizes.size() && !is_first_case_) {
      finding.subgroup_sizes.assign(sizes.begin(), sizes.end());
      finding.lines.push_back(fmt::format(
          "this happens with {} lanes in a subgroup: if you know the size, say so with {}",
          list_sizes(finding.subgroup_sizes), ways_to_say(all_, "--subgroup-size N", "SubgroupSize=N")));
    }
    if (finding.needs_lockstep) {
      finding.lines.emplace_back(
          "this happens only in lockstep: if your lanes run independently, say so with " +
          ways_to_say(all_, "--no-lockstep", "Lockstep=no"));
    } else if (kind_of(finding.question) == QuestionKind::Hang) {
      if (std::string advice = advise_scheduler(all_, finding); !advice.empty())
        finding.lines.push_back(std::move(advice));
    }
  }

  const Program& program_;
  const cat::Model& model_;
  Options options_;
  Hardware hardware_;
  Engines& engines_;
  Replay* replay_;

  Result all_;
  bool has_many_sizes_ = false;
  /// The first case has settled it, so nothing is known of the other sizes.
  bool is_first_case_ = false;
  /// For each question, the sizes with which it has a finding.
  std::map<std::string, std::set<int>> found_with_;
  /// The sizes that are proved to end in lockstep, under the fair schedulers.
  std::set<int> ends_in_lockstep_;
};

}  // namespace

Result run_everywhere(const Program& program, const cat::Model& model, const Options& options,
                      Engines& engines, Replay* replay) {
  return Sweep(program, model, options, engines, replay).run();
}

bool visit_everywhere(const Program& program, const cat::Model& model, const Options& options,
                      Engines& engines, std::optional<bool> proposition,
                      const std::function<bool(const ExecutionView&)>& visit) {
  const std::vector<Case> cases = cases_of(program, model, options);
  bool visited_all = true;
  bool goes_on = true;
  for (const Case& one : cases) {
    const auto visit_with_size = [&](const ExecutionView& view) {
      if (cases.size() == 1) return goes_on = visit(view);
      Witness witness = view.witness();
      witness.subgroup_size = one.options.subgroup_size;
      return goes_on =
                 visit({std::move(witness), [&](std::string_view name) { return view.relation(name); }});
    };
    const Context context(program, model, one.options, engines);
    visited_all = visit_executions(context, proposition, visit_with_size) && visited_all;
    if (!goes_on) return false;
  }
  return visited_all;
}

}  // namespace fenceline::checks
