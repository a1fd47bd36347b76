#include "fix/trials.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/hardware/cases.hpp"
#include "check/hardware/everywhere.hpp"
#include "compile/compile.hpp"
#include "fix/diagnose.hpp"
#include "fix/edit_code.hpp"
#include "fix/same_program.hpp"
#include "fix/webgpu.hpp"
#include "fix/writer.hpp"
#include "parse/parse.hpp"

namespace fenceline::fixes {
namespace {

Program editable_form(const Program& program) {
  if (program.traits.has_queries) {
    throw Error(
        "a Khronos test has queries, not claims, so it has nothing to mend: write it as a Vulkan test",
        {program.source->name()});
  }
  const std::string_view product = program.language == Language::Llvm                       ? "IR"
                                   : program.language == Language::Spirv                    ? "SPIR-V"
                                   : program.language == Language::Ptx && program.is_real() ? "PTX"
                                                                                            : "";
  if (!product.empty()) {
    throw Error(
        fmt::format("fix changes source files and compiles them again, so give it the source and not the {}",
                    product),
        {program.source->name()});
  }
  return program.is_real() ? Program() : parse::for_editing(program);
}

/// Those of the questions asked that can have a finding.
std::vector<std::string> questions_to_mend(const Program& program, const cat::Model& model,
                                           const Options& options) {
  std::vector<std::string> ask =
      options.ask.empty()
          ? default_questions(model.flag_names(), program.is_real() ? AskedOf::Program : AskedOf::LitmusTest)
          : options.ask;
  std::erase_if(ask, [](const std::string& question) { return !has_verdict(kind_of(question)); });
  if (program.condition.quantifier == Quantifier::Exists) std::erase(ask, name_of(QuestionKind::Holds));
  return ask;
}

/// A flag comes first, since a race can be the cause of any other finding.
std::optional<std::string> failed_question(const Result& result) {
  std::vector<std::string> failed = questions_with_verdicts(result);
  std::erase_if(failed, [&](const std::string& question) { return !has_failed(result, question); });
  if (failed.empty()) return std::nullopt;
  const auto flag = std::ranges::find_if(failed, is_flag, kind_of);
  return flag != failed.end() ? *flag : failed.front();
}

}  // namespace

std::set<std::string> Trial::variables() const {
  std::set<std::string> names;
  for (const checks::Fault& fault : replay.faults) {
    if (!fault.variable.empty()) names.insert(fault.variable);
  }
  return names;
}

Trials::Trials(const Program& program, const cat::Model& model, const Options& options, Direction direction,
               FixTarget target)
    : program_(program),
      target_(target),
      editable_(editable_form(program)),
      model_(model),
      given_(with_clock_started(options)),
      options_(given_),
      deadline_(given_) {
  options_.ask = questions_to_mend(program, model, options);
  options_.survey_progress = false;
  if (program.is_real()) {
    patcher_ = program.gpu ? kernel_patcher(program, direction, target) : order_patcher(program, direction);
    return;
  }
  const SubgroupScope subgroup_scope =
      checks::hides_subgroups(program, options) ? SubgroupScope::Withheld : SubgroupScope::Offered;
  points_ =
      find_edit_points(editable_, AllowedStrengths(editable_, model.vocabulary, subgroup_scope), direction);
  if (target == FixTarget::WebGpu) points_ = wgsl_points(editable_, std::move(points_));
}

Candidate Trials::strongest() const {
  Candidate candidate;
  for (const EditPoint& point : points()) candidate.push_back(point.alternatives.size() - 1);
  return candidate;
}

void Trials::forbid_outcome() {
  editable_.condition.quantifier = Quantifier::NotExists;
  options_.ask.push_back(name_of(QuestionKind::Holds));
}

void Trials::assume_progress(const Options& options) {
  options_.scheduler = options.scheduler;
  options_.subgroup_scheduler = options.subgroup_scheduler;
  options_.lockstep = options.lockstep;
}

bool Trials::excuse(const Trial& trial) {
  const std::size_t before = excused_.size();
  excused_.insert(trial.replay.faults.begin(), trial.replay.faults.end());
  return excused_.size() > before;
}

Program Trials::version_with(const Candidate& candidate) const {
  // Only the front end can make a barrier.
  if (!patcher_ && target_ == FixTarget::WebGpu)
    return read_back(
        apply_edits(*program_.source, write_candidate(editable_, points_, candidate, NewLines::Avoided)));
  return patcher_ ? patcher_->version_with(candidate) : edit_code(editable_, points_, candidate);
}

Trial Trials::run(const Candidate& candidate) {
  Trial trial = run_under(candidate, nullptr, options_);
  if (trial.failed) ++counterexamples_;
  return trial;
}

Trial Trials::attempt(const Candidate& candidate) {
  Trial trial = check(version_with(candidate), model_, options_,
                      {.patience = options_.timeout ? std::nullopt : std::optional(patience_)});
  // The candidates that follow are no easier.
  if (trial.is_undecided()) patience_ = std::max(patience_ / 4, least_patience);
  if (trial.failed) ++counterexamples_;
  return trial;
}

Trial Trials::replay(const Candidate& candidate, const Trial& counterexample) {
  Options options = options_;
  options.ask = {counterexample.question()};
  if (patcher_) return check(version_with(candidate), model_, std::move(options));
  return check(version_with(candidate), model_, std::move(options), {counterexample.replay.reads, true});
}

Trial Trials::run_under(const Candidate& candidate, const cat::Model* model, Options options) {
  return check(version_with(candidate), model != nullptr ? *model : model_, std::move(options));
}

bool Trials::reaches(std::size_t point) {
  Options options = options_;
  options.ask = {name_of(QuestionKind::AssertFails)};
  return check(patcher_->version_that_fails_at(point), model_, std::move(options)).failed.has_value();
}

Trial Trials::check(const Program& version, const cat::Model& model, Options options, checks::Replay replay) {
  deadline_.poll();
  if (options.ask.empty()) return {.replay = std::move(replay)};
  Trial trial{.replay = replay};
  ++checks_;
  trial.replay.excuses = {excused_};
  trial.result = checks::run_everywhere(version, model, options, engines_, &trial.replay);
  trial.failed = failed_question(trial.result);
  const bool is_in_library = std::ranges::any_of(trial.result.findings, &Finding::is_in_library);
  const bool is_tolerated_handshake = handshakes_ == Handshakes::AreTolerated &&
                                      std::ranges::any_of(trial.result.findings, &Finding::is_handshake);
  if (trial.fails_on(QuestionKind::DeadlockProne) && (is_in_library || is_tolerated_handshake)) {
    // The check has stopped at the reordering, before it came to the other questions.
    std::erase(options.ask, trial.question());
    trial = check(version, model, std::move(options), std::move(replay));
    (is_in_library ? trial.has_library_reordering : trial.has_handshake) = true;
  }
  if (trial.result.has_unknown()) deadline_.poll();
  return trial;
}

Result Trials::report_on(const Candidate& candidate, const std::string& question) {
  Options options = given_;
  options.ask = {question};
  return checks::run_everywhere(version_with(candidate), model_, options, engines_);
}

Program Trials::read_back(const std::string& text) const {
  try {
    Program written =
        parse::parse_test(std::make_shared<const Source>(program_.source->name(), text), program_.options);
    written.condition.quantifier = editable_.condition.quantifier;
    return written;
  } catch (const Error& error) {
    throw InternalError(fmt::format("the changed test cannot be read: {}", error.message()));
  }
}

void Trials::confirm(Fix& fix, const Candidate& candidate) {
  const Program tried = version_with(candidate);
  Program written = read_back(fix.text);
  const bool has_typed_origins = take_origins(written, tried);
  if (has_typed_origins && is_same_program(written, tried)) return;

  Options options = options_;
  // An excused fault is named by its place in the text as typed. Without those places its question cannot be
  // asked, and need not be: it is reported as left.
  if (!has_typed_origins) {
    for (const checks::Fault& fault : excused_) std::erase(options.ask, fault.question);
  }
  Trial trial;
  const std::optional<Interrupted> interrupted =
      interruption_of([&] { trial = check(written, model_, std::move(options)); });
  if (trial.failed) {
    throw InternalError(
        fmt::format("the changed test has a finding for '{}' that its trial did not have", trial.question()));
  }
  if (!interrupted && trial.is_correct()) return;
  fix.status = Fix::Status::Unknown;
  fix.reasons.push_back(interrupted
                            ? "The changed text was not checked again, since " + interrupted->reason + '.'
                            : "The changed text was checked again, but was not proved correct.");
}

std::vector<std::string> Trials::doubts_about(const Patch& patch) {
  Trial trial;
  try {
    const Program patched = compile::load_program(program_.source->name(), program_.options, patch.texts);
    const std::optional<Interrupted> interrupted =
        interruption_of([&] { trial = check(patched, model_, options_); });
    if (interrupted) return {"The patched files were not checked again, since " + interrupted->reason + '.'};
  } catch (const InternalError&) {
    throw;
  } catch (const Error& error) {
    return {"These changes are right for the loaded code, but the patch needs mending by hand: " +
            first_error(error.message())};
  }
  if (trial.is_correct()) return {};
  if (!trial.failed) return {"The patched files were checked again, but were not proved correct."};
  std::vector<std::string> doubts = {
      fmt::format("These changes are right for the loaded code, but the patched files have {}.",
                  describe_failure(trial))};
  append_details(trial, doubts);
  return doubts;
}

void Trials::write_patch(Fix& fix, const Candidate& candidate) {
  Patch patch = patcher_->write(candidate);
  for (const std::string& header : patch.system_headers)
    fix.reasons.push_back(fmt::format(
        "{} is a system header. It changes because no order in your own files would do.", header));
  const std::vector<std::string> doubts =
      patch.texts.empty() ? std::vector<std::string>() : doubts_about(patch);
  if (!doubts.empty()) fix.status = Fix::Status::Unknown;
  fix.reasons.insert(fix.reasons.end(), doubts.begin(), doubts.end());
  fix.diff = std::move(patch.diff);
  fix.changes = std::move(patch.changes);
}

Fix Trials::conclude(Fix::Status status, const Candidate& candidate, std::vector<std::string> reasons) {
  const Source& source = *program_.source;
  if (patcher_) {
    Fix fix{
        .status = status,
        .reasons = std::move(reasons),
        .counterexamples = counterexamples_,
        .checks = checks_,
        .result = {.file = source.name(), .test = program_.name, .model = model_.name, .is_program = true}};
    write_patch(fix, candidate);
    return fix;
  }
  const std::vector<Edit> edits = write_candidate(editable_, points_, candidate);
  Fix fix{status, apply_edits(source, edits), unified_diff(source, edits),
          {},     std::move(reasons),         counterexamples_,
          checks_};
  if (!edits.empty()) confirm(fix, candidate);
  const std::string hang = name_of(QuestionKind::Hang);
  const bool asks_hang = given_.ask.empty() || std::ranges::count(given_.ask, hang) > 0;
  fix.result = program_.traits.has_workgroups && asks_hang && fix.status != Fix::Status::Unknown
                   ? report_on(candidate, hang)
                   : Result{source.name(), program_.name, model_.name};
  for (std::size_t i = 0; i < points_.size(); ++i) {
    if (candidate[i] == 0) continue;
    const Span span = points_[i].span();
    fix.changes.push_back(
        {source.line(span), source.column(span), describe_change(editable_, points_[i], candidate[i])});
  }
  return fix;
}

}  // namespace fenceline::fixes
