#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "solve/solver.hpp"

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
  using Pair = std::pair<std::size_t, std::size_t>;

  std::set<Fault> faults;
  /// Takes an offset in the text that is checked to the one in the test as it was typed.
  std::function<std::uint32_t(std::uint32_t)> as_typed = std::identity();

  /// Given that the question has a fault: whether one of its faults is not excused.
  [[nodiscard]] graph::Term leave_a_fault(solve::Solver& solver, const std::string& question) const;

  // Each gives what is not excused.

  [[nodiscard]] std::vector<graph::Failure> failures_left(solve::Solver& solver) const;
  [[nodiscard]] std::vector<Pair> pairs_left(solve::Solver& solver, const graph::Execution& execution,
                                             const cat::Check& flag) const;
  /// The execution's first failed assertion, or each pair that raises the flag in it.
  [[nodiscard]] std::set<Fault> faults_left(solve::Solver& solver, const graph::Execution& execution,
                                            const std::string& question) const;

 private:
  [[nodiscard]] Fault::Site site_of(const Origin& origin, bool writes) const;
  [[nodiscard]] Fault fault_of(const graph::EventGraph& graph, const graph::Failure& failure) const;
  [[nodiscard]] Fault fault_of(const graph::EventGraph& graph, const std::string& flag, Pair pair) const;
};

}  // namespace fenceline::checks
