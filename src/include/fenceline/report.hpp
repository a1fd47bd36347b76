#pragma once

#include <fenceline/compare.hpp>
#include <fenceline/error.hpp>
#include <fenceline/explain.hpp>
#include <fenceline/fix.hpp>
#include <fenceline/result.hpp>

#include <chrono>
#include <cstddef>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace fenceline {

/// A picture was not ready within the limits that it was given.
class OutOfTime : public Error {
 public:
  using Error::Error;
};

struct TextOptions {
  /// Use the escape sequences of a terminal.
  bool colour = false;
  /// Name the file in the heading, as a run of many tests needs.
  bool show_file = false;
  /// Final states past this many are counted, but not listed.
  std::size_t listed_states = 16;
  /// What follows `fenceline explain` and `fenceline fix` in the report's last line, already quoted for the
  /// shell. Empty leaves that line out.
  std::string arguments;
};

/// A report for a person to read.
std::string to_text(const Result& result, const TextOptions& options = {});

/// An entry of herd7's log format. Its counts are of executions if those were asked for, or else of states.
/// That format cannot say "unknown", so a line that starts with "Warning:" names what is. If that leaves the
/// verdict open, there is no entry.
std::string to_herd(const Result& result, std::chrono::duration<double> time = {});

/// One line of JSON, with its line end.
std::string to_json(const Result& result);
/// The line of one column of `comparison`. A result also gets the `agreement` of the columns, and its verdict
/// on each of the `changed_states`: those that one column allows and another forbids.
std::string to_json(const Comparison& comparison, std::size_t column);
/// The line that stands for a result when `file` could not be checked under `model`.
std::string to_json(const Error& error, const std::string& file, const std::string& model);

/// The results of some tests as one log in SARIF 2.1.0. Files in the current folder get relative names.
class SarifLog {
 public:
  void add(const Result& result);
  /// Says that `file` could not be checked.
  void add(const Error& error, const std::string& file);

  [[nodiscard]] std::string text() const;

 private:
  std::set<std::string> questions_;
  /// Each as JSON.
  std::vector<std::string> results_;
  std::vector<std::string> notifications_;
  bool has_error_ = false;
};

/// The outcome, its executions or the reasons against it, and each finding with its witness.
std::string to_text(const Explanation& explanation, const TextOptions& options = {});
std::string to_json(const Explanation& explanation);
/// One Graphviz graph, with a picture of each execution. Of `limits`, these three use the timeout, the memory
/// and the cancellation. Past those, the graph and the SVG throw `OutOfTime`, and the page has text for
/// pictures.
std::string to_dot(const Explanation& explanation, const Options& limits = {});
/// Both run Graphviz's `dot`, and throw `Error` if it is not on the PATH. The page is self-contained.
std::string to_svg(const Explanation& explanation, const Options& limits = {});
std::string to_html(const Explanation& explanation, const Options& limits = {});

/// The changes that `fix` or `weaken` made, and then the diff. `git apply` and `patch` accept the whole text.
std::string to_text(const Fix& fix, const TextOptions& options = {});
std::string to_json(const Fix& fix);
/// The same, under the names of `test` and `model`.
std::string to_text(const Fix& fix, const Test& test, const Model& model, const TextOptions& options = {});
std::string to_json(const Fix& fix, const Test& test, const Model& model);

enum class TableFormat { Text, Markdown, Csv, Html };

struct TableOptions {
  TableFormat format = TableFormat::Text;
  /// For `TableFormat::Text`: use the escape sequences of a terminal.
  bool colour = false;
  /// Leave out the states, or the tests, on which the models are proved to agree. A table of many tests
  /// then also lists the states that changed.
  bool only_differences = false;
  /// For the pictures of `TableFormat::Html`, as in `to_html`.
  Options limits;
};

/// One test's final states and verdicts against models. In HTML, a cell opens its explanation if the
/// comparison has one; drawing those needs Graphviz.
std::string to_table(const Comparison& comparison, const TableOptions& options = {});

namespace report {
struct SuiteEntry;
}

/// Tests against models, and which model allows a subset of which. It keeps only a summary of each test.
class SuiteTable {
 public:
  explicit SuiteTable(TableOptions options = {}) : options_(std::move(options)) {}

  /// Every comparison must be of the same models, in the same order.
  void add(const Comparison& comparison);
  /// Adds the tests of a table that has the same options, such as one that another thread has filled.
  void add(const SuiteTable& other);

  [[nodiscard]] std::string text() const;

 private:
  TableOptions options_;
  std::vector<std::string> models_;
  std::vector<std::shared_ptr<const report::SuiteEntry>> entries_;
};

}  // namespace fenceline
