#pragma once

#include <fenceline/fix.hpp>

#include "check/check.hpp"
#include "fix/edit.hpp"
#include "fix/knob.hpp"
#include "support/deadline.hpp"

namespace fenceline::repair {

/// What checking one version of the test gave.
struct Trial {
  Result result;
  /// The question that has a finding, or nothing.
  std::string failed;
  /// The values that the finding's threads read.
  checks::Replay replay;
  /// It has a handshake, which was not counted as a finding.
  bool has_handshake = false;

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
  /// From now on, these races or assertions do not count. False if none of them is new.
  bool excuse(const std::set<checks::Fault>& faults);
  /// From now on, a reordering counts only if a thread holds a lock.
  void tolerate_handshakes() { tolerates_handshakes_ = true; }
  /// From now on, the hardware is assumed to keep the promises of progress that `options` make.
  void assume_progress(const Options& options);
  /// From now on, an execution with the `exists` outcome is a finding.
  void forbid_outcome();

  /// Checks the version with `choice` to the end, with the user's own options, but only for `ask`.
  Result report_on(const Choice& choice, std::vector<std::string> ask);
  [[nodiscard]] Fix conclude(Fix::Status status, const Choice& choice, std::vector<std::string> reasons);

 private:
  [[nodiscard]] Program version_with(const std::vector<Edit>& edits) const;
  [[nodiscard]] std::vector<Edit> edits_for(const Choice& choice) const;

  const Program& program_;
  const cat::Model& model_;
  /// As the user gave them, and as the search has narrowed them.
  Options given_;
  Options options_;
  Deadline deadline_;
  std::vector<Knob> knobs_;
  Quantifier quantifier_;
  Engines engines_;
  std::set<checks::Fault> excused_;
  bool tolerates_handshakes_ = false;
  std::size_t checks_ = 0;
  std::size_t counterexamples_ = 0;
};

/// "a data race", "a hang" and so on.
std::string describe_failure(const Trial& trial);
/// The lines of the trial's finding, or its notes if it has none.
void append_details(const Trial& trial, std::vector<std::string>& reasons);

/// Why no change mends a finding.
struct Diagnosis {
  /// A sentence.
  std::string cause;
  /// For a hang: the options, if there are any, whose stronger promises of progress end it.
  std::optional<Options> ends_with;
};
/// `survivor` has a finding that survives the strongest choice.
Diagnosis diagnose(Trials& trials, const Choice& strongest, const Trial& survivor);

}  // namespace fenceline::repair
