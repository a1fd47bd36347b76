#include "check/fix/trials.hpp"

#include <algorithm>

#include "check/fix/writer.hpp"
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
      options_(options),
      deadline_(options.timeout, options.cancel),
      quantifier_(program.condition.quantifier) {
  if (program.language == Language::Khronos) {
    throw Error(
        "a Khronos test has queries, not claims, so it has nothing to mend: write it as a Vulkan test",
        {program.source->name()});
  }
  options_.ask = questions(program, model, options);
  options_.survey_progress = false;
  knobs_ = find_knobs(program, model.vocabulary, direction);
}

void Trials::forbid_outcome() {
  quantifier_ = Quantifier::NotExists;
  options_.ask.emplace_back("holds");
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
  Trial trial{.replay = std::move(replay)};
  if (options.ask.empty()) return trial;
  const Source& source = *program_.source;
  std::string text = apply_edits(source, write_choice(program_, knobs_, choice, Layout::SameLines));
  Program version =
      parse::parse_test(std::make_shared<const Source>(source.name(), std::move(text)), program_.options);
  version.condition.quantifier = quantifier_;
  if (const auto& end = deadline_.end()) options.timeout = *end - Deadline::Clock::now();

  ++checks_;
  trial.result = checks::run(version, model != nullptr ? *model : model_, options, workspace_, &trial.replay);
  trial.failed = failed_question(trial.result);
  if (trial.result.has_unknown()) deadline_.poll();
  return trial;
}

Fix Trials::conclude(Fix::Status status, const Choice& choice, std::vector<std::string> reasons) const {
  const Source& source = *program_.source;
  const std::vector<Edit> edits = write_choice(program_, knobs_, choice, Layout::Tidy);
  Fix fix{status, apply_edits(source, edits), unified_diff(source, edits),
          {},     std::move(reasons),         counterexamples_,
          checks_};
  for (std::size_t i = 0; i < knobs_.size(); ++i) {
    if (choice[i] == 0) continue;
    const Span span = knobs_[i].span();
    fix.changes.push_back(
        {source.line(span), source.column(span), describe_change(program_, knobs_[i], choice[i])});
  }
  return fix;
}

}  // namespace fenceline::repair
