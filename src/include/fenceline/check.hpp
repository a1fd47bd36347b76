#pragma once

#include <fenceline/model.hpp>
#include <fenceline/options.hpp>
#include <fenceline/result.hpp>
#include <fenceline/test.hpp>

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

namespace fenceline {

/// Answers the questions of `options` about `test` under `model`. Safe to call from several threads.
/// Throws `Error` for an unknown question or a test past a limit, and `NotExpressible` if the model's
/// vocabulary cannot express the test.
Result check(const Test& test, const Model& model, const Options& options = {});

/// The same as an object. It keeps nothing from test to test, so that no result depends on an earlier one.
struct Checker {
  Result check(const Test& test, const Model& model, const Options& options = {}) const {
    return fenceline::check(test, model, options);
  }
};

/// An allowed execution, valid during the call of the visitor that receives it.
class ExecutionView {
 public:
  /// Pairs of indices into `witness().events`. A set is given as pairs of an event with itself.
  using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;

  ExecutionView(Witness witness, std::function<Pairs(std::string_view)> lookup)
      : witness_(std::move(witness)), lookup_(std::move(lookup)) {}

  [[nodiscard]] const Witness& witness() const { return witness_; }
  /// Any relation or set that the model defines at its top level, or that its vocabulary has.
  /// Throws `Error` for any other name.
  [[nodiscard]] Pairs relation(std::string_view name) const { return lookup_(name); }

 private:
  Witness witness_;
  std::function<Pairs(std::string_view)> lookup_;
};

/// Calls `visit` for each allowed execution in which every thread ends, without its idle iterations, until
/// it returns false. The result is true only if every such execution was visited. Subgroup sizes that
/// can differ take turns: see `Witness::subgroup_size`.
bool for_each_execution(const Test& test, const Model& model,
                        const std::function<bool(const ExecutionView&)>& visit, const Options& options = {});

}  // namespace fenceline
