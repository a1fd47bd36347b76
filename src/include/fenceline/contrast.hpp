#pragma once

#include <fenceline/explain.hpp>
#include <fenceline/model.hpp>
#include <fenceline/options.hpp>
#include <fenceline/test.hpp>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace fenceline {

struct ContrastOptions {
  /// The most events of a test, from 1 to 8. A load, a store, an exchange and a fence are one each. Unset,
  /// the search ends with the first size that has a difference, or at 6; and with `all`, at 4.
  std::optional<int> events;
  /// Every minimal test up to symmetry, and not only one for each direction.
  bool all = false;
  /// What reports call the two models. By default those are their own names.
  std::array<std::string, 2> names;
};

/// How two models differ.
struct Contrast {
  /// A litmus test on which they do. It has been checked under both.
  struct Difference {
    /// The index of the model that allows the outcome of its condition, or that finds a race in it.
    std::size_t weaker = 0;
    bool is_race = false;
    int events = 0;
    Test test;
    /// Under the weaker model, with an execution; and under the other, with the axioms that forbid the
    /// outcome.
    Explanation allowed;
    Explanation forbidden;
  };

  std::array<std::string, 2> models;
  /// Smallest first.
  std::vector<Difference> differences;
  /// For each model: up to how many events it allows nothing that the other forbids, beyond what `all` has
  /// listed.
  std::array<int, 2> proved_events{};
  /// The tests that the search takes in, in words.
  std::string searched;
  /// Why it ended early, if it did.
  std::optional<std::string> cut_short;
};

/// Searches for litmus tests that tell two models apart. Of `limits`, it uses the timeout, the memory and the
/// cancellation. Throws `Error` for bad options.
Contrast contrast(const Model& first, const Model& second, const ContrastOptions& how = {},
                  const Options& limits = {});

std::string to_text(const Contrast& contrast);
/// One line, with its line end.
std::string to_json(const Contrast& contrast);
/// A self-contained page. Its pictures need Graphviz.
std::string to_html(const Contrast& contrast, const Options& limits = {});

}  // namespace fenceline
