#pragma once

#include <fenceline/fix.hpp>

#include "check/check.hpp"
#include "fix/edit_point.hpp"
#include "fix/patch/patcher.hpp"
#include "support/deadline.hpp"
#include "vocabulary/questions.hpp"

namespace fenceline::fixes {

/// What checking one candidate gave.
struct Trial {
  Result result;
  /// The question that has a finding, if one has.
  std::optional<std::string> failed;
  /// The values that the finding's threads read.
  checks::Replay replay;
  /// It has a handshake, which was not counted as a finding.
  bool has_handshake = false;
  /// The same for a reordering of the standard library's calls.
  bool has_library_reordering = false;

  [[nodiscard]] bool is_correct() const { return !failed && !result.has_unknown(); }
  [[nodiscard]] bool is_undecided() const { return !failed && result.has_unknown(); }
  [[nodiscard]] bool fails_on(QuestionKind kind) const { return failed && kind_of(*failed) == kind; }
  /// The question of a trial that has failed.
  [[nodiscard]] const std::string& question() const { return failed.value(); }
  /// The variables that the finding's accesses reach.
  [[nodiscard]] std::set<std::string> variables() const;
};

/// Whether a reordering is a finding when no thread holds a lock. See `Finding::is_handshake`.
enum class Handshakes : std::uint8_t { Count, AreTolerated };

/// Checks candidates for one test, and knows which findings count. A candidate is made from the test's code.
/// Only the last one becomes text. Each check throws `Interrupted` once time is up.
class Trials {
 public:
  Trials(const Program& program, const cat::Model& model, const Options& options, Direction direction,
         FixTarget target = FixTarget::Own);
  // The edit points refer to a member.
  Trials(const Trials&) = delete;
  Trials& operator=(const Trials&) = delete;

  /// The test as typed.
  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const std::vector<EditPoint>& points() const {
    return patcher_ ? patcher_->points() : points_;
  }
  /// Null for a litmus test.
  [[nodiscard]] Patcher* patcher() const { return patcher_.get(); }
  [[nodiscard]] const Deadline& deadline() const { return deadline_; }
  [[nodiscard]] FixTarget target() const { return target_; }
  [[nodiscard]] Handshakes handshakes() const { return handshakes_; }
  [[nodiscard]] Candidate no_changes() const { return Candidate(points().size(), 0); }
  [[nodiscard]] Candidate strongest() const;

  /// Stops at the first finding.
  Trial run(const Candidate& candidate);
  /// The same, for a candidate that the search can do without. It may be left undecided if a proof is out of
  /// reach.
  Trial attempt(const Candidate& candidate);
  /// The same question as in `counterexample`, about only the executions that read the same values. For
  /// a real program it is about all of them.
  Trial replay(const Candidate& candidate, const Trial& counterexample);
  /// Under other options, and under another model if one is given.
  Trial run_under(const Candidate& candidate, const cat::Model* model, Options options);
  /// Whether some execution of a real program, which must be correct, gets to the operation of an edit point.
  bool reaches(std::size_t point);

  void stop_asking(const std::string& question) { std::erase(options_.ask, question); }
  /// From now on, the trial's races or failed assertion do not count. False if none of them is new.
  bool excuse(const Trial& trial);
  void tolerate_handshakes() { handshakes_ = Handshakes::AreTolerated; }
  /// From now on, the hardware is assumed to keep the promises of progress that `options` make.
  void assume_progress(const Options& options);
  /// From now on, an execution with the `exists` outcome is a finding.
  void forbid_outcome();

  /// Checks the candidate to the end, with the user's own options, but only for one question.
  Result report_on(const Candidate& candidate, const std::string& question);
  /// Writes the candidate, in which its trial has found nothing, as text, and parses that. Unless it gives
  /// the very program of the trial, it is checked anew, and a finding in it throws `InternalError`. A real
  /// program is always compiled and checked anew.
  [[nodiscard]] Fix conclude(Fix::Status status, const Candidate& candidate,
                             std::vector<std::string> reasons);

 private:
  [[nodiscard]] Program version_with(const Candidate& candidate) const;
  Trial check(const Program& version, const cat::Model& model, Options options, checks::Replay replay = {});
  [[nodiscard]] Program read_back(const std::string& text) const;
  /// Makes sure that what the trials found of the candidate is true of `fix.text`. If that cannot be proved,
  /// the status becomes `Unknown`.
  void confirm(Fix& fix, const Candidate& candidate);

  /// Writes the patch of a real program into `fix`. Unless the patched files compile and are proved correct,
  /// the status becomes `Unknown`.
  void write_patch(Fix& fix, const Candidate& candidate);
  /// Why the patched files are not known to be correct. Empty if they are.
  std::vector<std::string> doubts_about(const Patch& patch);

  const Program& program_;
  FixTarget target_;
  /// The same test, from `parse::for_editing`. A real program has a patcher instead.
  Program editable_;
  std::unique_ptr<Patcher> patcher_;
  const cat::Model& model_;
  /// As the user gave them, and as the search has narrowed them.
  Options given_;
  Options options_;
  Deadline deadline_;
  /// Of a litmus test.
  std::vector<EditPoint> points_;
  Engines engines_;
  std::set<checks::Fault> excused_;
  Handshakes handshakes_ = Handshakes::Count;
  static constexpr Work least_patience = 1'000'000'000;
  Work patience_ = 20 * least_patience;
  std::size_t checks_ = 0;
  std::size_t counterexamples_ = 0;
};

}  // namespace fenceline::fixes
