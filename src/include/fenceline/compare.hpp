#pragma once

#include <fenceline/check.hpp>
#include <fenceline/error.hpp>
#include <fenceline/explain.hpp>

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fenceline {

/// How the answers of several models stand to each other.
enum class Agreement {
  /// Every model gave an answer, and the same one.
  Same,
  /// No difference is proved, but some answer is unknown or missing.
  Undecided,
  /// Two answers are proved to differ, or one model raises a flag that another does not have.
  Differs,
};

/// The members of `Options` that one column of a comparison may have for itself.
struct ColumnOptions {
  std::optional<Scheduler> scheduler;
  std::optional<Scheduler> subgroup_scheduler;
  std::optional<bool> lockstep;
  std::optional<int> subgroup_size;
  std::optional<int> bound;

  /// `shared`, with each member that is set here in place of its own.
  [[nodiscard]] Options applied_to(Options shared) const;
  friend bool operator==(const ColumnOptions&, const ColumnOptions&) = default;
};

/// A model with options of its own.
struct ColumnSpec {
  Model model;
  ColumnOptions options;
  /// The column's heading. Empty means the model's name.
  std::string name;

  /// Reads a built-in name or a path, and then any of `:variant=V`, `:scheduler=S`, `:subgroup-scheduler=S`,
  /// `:lockstep=yes|no`, `:subgroup-size=N` and `:bound=N`. The path of a file that exists may have colons.
  /// The variants add to those of `options`, and `text` becomes the name. Throws `Error`.
  static ColumnSpec parse(std::string_view text, const ModelOptions& options = {});
};

/// One test under several models.
struct Comparison {
  struct Column {
    /// The name of the column, which is also the `model` of its result.
    std::string model;
    /// Exactly one of the two is set.
    std::optional<Result> result;
    std::optional<Error> error;
    /// The error is that the model cannot express the test.
    bool not_expressible = false;
    /// Of the test's condition and findings, and of final states by their index in `Comparison::states`.
    /// See `CompareOptions::explain`.
    std::optional<Explanation> explanation;
    std::map<std::size_t, Explanation> state_explanations;
    /// Nobody asked for this model by name. If it cannot express the test, no answer is missing.
    bool is_optional = false;

    [[nodiscard]] bool is_left_out() const { return not_expressible && is_optional; }
  };

  /// A final state that some model allows.
  struct StateRow {
    /// "1:r0=1 1:r1=0".
    std::string text;
    /// It makes the proposition of the condition true.
    bool satisfies = false;
    /// For each column. `Unknown` if that model gave no list of states, or an incomplete one without this.
    std::vector<Verdict> allowed;

    /// One model allows it and another forbids it.
    [[nodiscard]] bool differs() const;
  };

  std::string file;
  std::string test;
  std::vector<Column> columns;
  std::vector<StateRow> states;

  /// Two models are proved to differ: in a state, a verdict, a query or the count of executions.
  [[nodiscard]] bool differs() const { return agreement() == Agreement::Differs; }
  /// Models that do not differ need not be the same.
  [[nodiscard]] Agreement agreement() const;
  /// The same, without the models that cannot express the test.
  [[nodiscard]] Agreement agreement_where_expressible() const;
};

struct CompareOptions {
  /// Also explain each model's answers, so that the cells of an HTML page open.
  bool explain = false;
  /// With `explain`, also this many states: first those on which the models differ.
  std::size_t explained_states = 32;
};

/// The built-in models that suit the kind of test, in the order of `Model::builtin_names`. A test for one
/// CPU, for example, gets `sc` and that CPU's model. Some of them may still be unable to express it.
std::vector<std::string> usual_models(const Test& test);

/// Checks `test` under each of `models`. An `Error` under one model is kept in its column, and not thrown.
/// The models share `options.timeout`.
Comparison compare(const Test& test, const std::vector<Model>& models, const Options& options = {},
                   const CompareOptions& how = {});
/// The same, where a column's own options win over `options`. If that gives the columns different hardware,
/// each answers only for its own, and has no `Result::needs`.
Comparison compare(const Test& test, const std::vector<ColumnSpec>& columns, const Options& options = {},
                   const CompareOptions& how = {});

}  // namespace fenceline
