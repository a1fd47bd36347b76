#pragma once

#include <fenceline/result.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The table of the questions that a user can ask. In options and results a question is its name, since a
/// model can add flags of any name. Code that treats one question specially compares `kind_of(name)`.
namespace fenceline {

/// The faults come worst first: what makes the whole program undefined, and then what it does wrong.
enum class QuestionKind : std::uint8_t {
  States,
  Holds,
  Race,
  MemoryError,
  AssertFails,
  Hang,
  /// Any flag of a model but `race`.
  OtherFlag,
  DeadlockProne,
  Executions,
  Queries,
};

/// What a question can be asked of.
enum class AskedOf : std::uint8_t { LitmusTest, Program, Both };

/// One row of the table.
struct QuestionInfo {
  /// What the answer "yes" means for the test.
  enum class Yes : std::uint8_t { IsAnAnswer, IsACaution, IsAViolation };

  /// How reports speak of a question. In each, `{}` stands for its name.
  struct Words {
    /// In a table: "data race", then "none" or "RACE".
    std::string_view label;
    std::string_view no;
    std::string_view yes;
    /// Its finding: as a noun in a sentence, as a heading, and as a sentence.
    std::string_view noun;
    std::string_view heading;
    std::string_view sentence;
  };

  QuestionKind kind;
  /// As `--ask` and the JSON spell it. Empty for `OtherFlag`.
  std::string_view name;
  AskedOf asked_of = AskedOf::Both;
  bool is_asked_by_default = true;
  /// Where a result keeps its verdict. Null for a flag, and for a question whose answer is no verdict.
  std::optional<Verdict> Result::*verdict = nullptr;
  Yes yes = Yes::IsAnAnswer;
  Words words;
};

const QuestionInfo& info_of(QuestionKind kind);
std::string name_of(QuestionKind kind);
/// A name that is not in the table is that of a flag.
QuestionKind kind_of(std::string_view question);

/// One of the `QuestionInfo::Words`, with the name of `question` in place of any `{}`.
std::string about(std::string_view words, const std::string& question);

constexpr bool is_flag(QuestionKind kind) {
  return kind == QuestionKind::Race || kind == QuestionKind::OtherFlag;
}
/// Whether its answer is yes, no or unknown.
bool has_verdict(QuestionKind kind);

/// Every question that can be asked under a model with these flags; and those that are asked by default.
std::vector<std::string> known_questions(const std::vector<std::string>& flags);
std::vector<std::string> default_questions(const std::vector<std::string>& flags,
                                           AskedOf subject = AskedOf::LitmusTest);
bool can_be_asked(QuestionKind kind, AskedOf subject);

/// Makes the question one that `result` was asked, and has not decided.
void mark_asked(Result& result, const std::string& question);
/// Unset if it was not asked, or has no verdict.
std::optional<Verdict> verdict_on(const Result& result, const std::string& question);
/// The question must be one that has a verdict.
void set_verdict(Result& result, const std::string& question, Verdict verdict);
/// The questions on which `result` has a verdict, in the order in which reports give them: `holds`, the
/// flags, and the rest.
std::vector<std::string> questions_with_verdicts(const Result& result);

/// Whether the verdict on the question is the one that a user does not want: "no" for `holds`, and "yes" for
/// the others.
bool has_failed(const Result& result, const std::string& question);

/// The finding that answers the question, or null.
const Finding* finding_on(const Result& result, std::string_view question);

}  // namespace fenceline
