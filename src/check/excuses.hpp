#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "questions/question.hpp"

namespace fenceline::checks {

/// One failed assertion, or one pair of events that raises a flag, named by its place in the code.
struct Fault {
  struct Site {
    /// Where the operation begins in the test as it was typed, and then each call that leads there.
    std::vector<std::uint32_t> offsets;
    bool writes = false;

    friend auto operator<=>(const Site&, const Site&) = default;
  };

  std::string question;
  std::set<Site> sites;
  /// The variable that the events reached when it was found, if any. Two faults do not differ by this.
  std::string variable;

  friend bool operator<(const Fault& a, const Fault& b) {
    return std::tie(a.question, a.sites) < std::tie(b.question, b.sites);
  }
};

/// The faults that a check is to look past. `fix` excuses those that it cannot mend, to find the others.
struct Excuses {
  std::set<Fault> faults;

  /// Lets through the faults of this question that are not excused.
  [[nodiscard]] questions::FaultFilter filter_for(const std::string& question) const;
};

/// The faults that make the execution in the evaluator a witness: its first failed assertion that counts, or
/// each pair that raises the flag and counts.
std::set<Fault> faults_in(const questions::FailsAssertion& assertion, cat::Evaluator& witness);
std::set<Fault> faults_in(const questions::RaisesFlag& flag, cat::Evaluator& witness);

}  // namespace fenceline::checks
