#include "fix/trials.hpp"

#include <algorithm>

#include "check/hardware/cases.hpp"
#include "check/hardware/everywhere.hpp"
#include "fix/writer.hpp"
#include "parse/parse.hpp"

namespace fenceline::repair {
namespace {

/// Those of the questions asked that can have a finding.
std::vector<std::string> questions(const Program& program, const cat::Model& model, const Options& options) {
  std::vector<std::string> ask = options.ask;
  if (ask.empty()) {
    ask = {"holds", "assert_fails", "hang", "deadlock_prone"};
    for (const cat::Check& flag : model.flags) ask.push_back(flag.name);
  }
  std::erase(ask, "states");
  std::erase(ask, "executions");
  if (program.condition.quantifier == Quantifier::Exists) std::erase(ask, "holds");
  return ask;
}

std::string failed_question(const Result& result) {
  for (const auto& [flag, verdict] : result.flags) {
    if (verdict == Verdict::Yes) return flag;
  }
  if (result.holds == Verdict::No) return "holds";
  if (result.assert_fails == Verdict::Yes) return "assert_fails";
  if (result.hang == Verdict::Yes) return "hang";
  return result.deadlock_prone == Verdict::Yes ? "deadlock_prone" : "";
}

}  // namespace

Trials::Trials(const Program& program, const cat::Model& model, const Options& options, Direction direction)
    : program_(program),
      model_(model),
      given_(checks::with_clock_started(options)),
      options_(given_),
      deadline_(given_),
      quantifier_(program.condition.quantifier) {
  if (program.language == Language::Khronos) {
    throw Error(
        "a Khronos test has queries, not claims, so it has nothing to mend: write it as a Vulkan test",
        {program.source->name()});
  }
  options_.ask = questions(program, model, options);
  options_.survey_progress = false;
  knobs_ = find_knobs(program, model.vocabulary, direction, !checks::hides_subgroups(program, options));
}

void Trials::forbid_outcome() {
  quantifier_ = Quantifier::NotExists;
  options_.ask.emplace_back("holds");
}

void Trials::assume_progress(const Options& options) {
  options_.scheduler = options.scheduler;
  options_.subgroup_scheduler = options.subgroup_scheduler;
  options_.lockstep = options.lockstep;
}

bool Trials::excuse(const std::set<checks::Fault>& faults) {
  const std::size_t before = excused_.size();
  excused_.insert(faults.begin(), faults.end());
  return excused_.size() > before;
}

std::vector<Edit> Trials::edits_for(const Choice& choice) const {
  return write_choice(program_, knobs_, choice, Layout::SameLines);
}

Program Trials::version_with(const std::vector<Edit>& edits) const {
  const Source& source = *program_.source;
  std::string text = apply_edits(source, edits);
  Program version =
      parse::parse_test(std::make_shared<const Source>(source.name(), std::move(text)), program_.options);
  version.condition.quantifier = quantifier_;
  return version;
}

Trial Trials::run(const Choice& choice) {
  Trial trial = run_under(choice, nullptr, options_);
  if (!trial.failed.empty()) ++counterexamples_;
  return trial;
}

Trial Trials::replay(const Choice& choice, const Trial& counterexample) {
  Options options = options_;
  options.ask = {counterexample.failed};
  return run_under(choice, nullptr, std::move(options), {counterexample.replay.reads, true});
}

Trial Trials::run_under(const Choice& choice, const cat::Model* model, Options options,
                        checks::Replay replay) {
  deadline_.poll();
  if (options.ask.empty()) return {.replay = std::move(replay)};
  Trial trial{.replay = replay};
  ++checks_;
  const std::vector<Edit> edits = edits_for(choice);
  trial.replay.excuses = {excused_, [edits](std::uint32_t offset) { return offset_before(edits, offset); }};
  trial.result = checks::run_everywhere(version_with(edits), model != nullptr ? *model : model_, options,
                                        engines_, &trial.replay);
  trial.failed = failed_question(trial.result);
  if (tolerates_handshakes_ && trial.failed == "deadlock_prone" &&
      std::ranges::any_of(trial.result.findings, &Finding::is_handshake)) {
    // The check has stopped at the handshake, before it came to the other questions.
    std::erase(options.ask, "deadlock_prone");
    trial = run_under(choice, model, std::move(options), std::move(replay));
    trial.has_handshake = true;
  }
  if (trial.result.has_unknown()) deadline_.poll();
  return trial;
}

Result Trials::report_on(const Choice& choice, std::vector<std::string> ask) {
  Options options = given_;
  options.ask = std::move(ask);
  return checks::run_everywhere(version_with(edits_for(choice)), model_, options, engines_);
}

Fix Trials::conclude(Fix::Status status, const Choice& choice, std::vector<std::string> reasons) {
  const Source& source = *program_.source;
  const std::vector<Edit> edits = write_choice(program_, knobs_, choice, Layout::Tidy);
  Fix fix{status, apply_edits(source, edits), unified_diff(source, edits),
          {},     std::move(reasons),         counterexamples_,
          checks_};
  const bool is_gpu = program_.language != Language::C && program_.language != Language::Cpp;
  const bool asks_hang = given_.ask.empty() || std::ranges::count(given_.ask, "hang") > 0;
  fix.result = is_gpu && asks_hang && status != Fix::Status::Unknown
                   ? report_on(choice, {"hang"})
                   : Result{source.name(), program_.name, model_.name};
  for (std::size_t i = 0; i < knobs_.size(); ++i) {
    if (choice[i] == 0) continue;
    const Span span = knobs_[i].span();
    fix.changes.push_back(
        {source.line(span), source.column(span), describe_change(program_, knobs_[i], choice[i])});
  }
  return fix;
}

}  // namespace fenceline::repair
