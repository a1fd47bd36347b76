#pragma once

#include <fenceline/fix.hpp>

#include "check/check.hpp"
#include "check/fix/knob.hpp"
#include "support/deadline.hpp"

namespace fenceline::repair {

/// What checking one version of the test gave.
struct Trial {
  Result result;
  /// The question that has a finding, or nothing.
  std::string failed;
  /// The values that the finding's threads read.
  checks::Replay replay;

  [[nodiscard]] bool correct() const { return failed.empty() && !result.has_unknown(); }
};

/// Writes, parses and checks versions of one test. Each check throws `Interrupted` once time is up.
class Trials {
 public:
  Trials(const Program& program, const cat::Model& model, const Options& options, Direction direction);

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const std::vector<Knob>& knobs() const { return knobs_; }
  [[nodiscard]] const Deadline& deadline() const { return deadline_; }
  [[nodiscard]] Choice as_typed() const { return Choice(knobs_.size(), 0); }

  /// Stops at the first finding.
  Trial run(const Choice& choice);
  /// The same question as in `counterexample`, about only the executions that read the same values.
  Trial replay(const Choice& choice, const Trial& counterexample);
  /// Under other options or another model.
  Trial run_under(const Choice& choice, const cat::Model* model, Options options, checks::Replay replay = {});

  void stop_asking(const std::string& question) { std::erase(options_.ask, question); }
  /// From now on, an execution with the `exists` outcome is a finding.
  void forbid_outcome();

  [[nodiscard]] Fix conclude(Fix::Status status, const Choice& choice,
                             std::vector<std::string> reasons) const;

 private:
  const Program& program_;
  const cat::Model& model_;
  Options options_;
  Deadline deadline_;
  std::vector<Knob> knobs_;
  Quantifier quantifier_;
  solve::Workspace workspace_;
  std::size_t checks_ = 0;
  std::size_t counterexamples_ = 0;
};

/// "a data race", "a hang" and so on.
std::string describe_failure(const Trial& trial);
/// The lines of the trial's finding, or its notes if it has none.
void append_details(const Trial& trial, std::vector<std::string>& reasons);
/// Why nothing helps, given the trial in which a finding survives the strongest choice.
std::vector<std::string> diagnose(Trials& trials, const Choice& strongest, const Trial& trial);

}  // namespace fenceline::repair
