#pragma once

#include <fenceline/options.hpp>
#include <optional>

#include "graph/solution.hpp"
#include "solve/bounds/partial_evaluator.hpp"
#include "solve/dependencies.hpp"
#include "solve/domains.hpp"

namespace fenceline::solve {

/// What a search is for: consistent executions in which `goal` is true. If `observed` is set, one execution
/// is wanted for each different tuple of its values, so just one if it is empty. If it is unset, all are
/// wanted.
struct Request {
  graph::Term goal;
  std::optional<std::vector<graph::Term>> observed;
};

/// Receives each execution that is found, and says whether to go on.
using Visitor = std::function<bool(const graph::Solution&)>;

/// What both engines share: one unrolling of a test, under one model.
class Problem {
 public:
  /// `graph` has no initial writes yet.
  Problem(graph::EventGraph graph, const cat::Model& model, const Options& options, const Deadline& deadline,
          Workspace& workspace);

  graph::EventGraph& graph() { return graph_; }
  [[nodiscard]] const graph::EventGraph& graph() const { return graph_; }
  [[nodiscard]] const graph::Relations& relations() const { return relations_; }
  [[nodiscard]] const cat::Model& model() const { return bounds_.model(); }
  [[nodiscard]] const Deadline& deadline() const { return bounds_.deadline(); }
  [[nodiscard]] bool optimise() const { return optimise_; }
  RealDependencies& dependencies() { return dependencies_; }
  Bounds& bounds() { return bounds_; }
  PartialEvaluator& evaluator() { return *evaluator_; }
  const std::vector<Domain>& domains();

  /// Narrows the bounds by the axioms, which pays for itself only in a long search.
  void tighten();
  /// The "cone" of a request: its terms, those of the graph, and all their subterms, operands first. A
  /// solution gives a value to each.
  std::vector<graph::Term> cone(const Request& request);

  /// Gives an evaluator the base relations that depend on values. `values` and `known` are indexed by term,
  /// and an empty `known` means that every term has its value.
  void load_conditions(PartialEvaluator& evaluator, Side side, std::span<const Value> values,
                       std::span<const std::uint8_t> known);
  /// Loads a whole candidate into the evaluator, and says whether it keeps the axioms.
  bool is_consistent(const graph::Solution& solution);

 private:
  graph::EventGraph graph_;
  graph::Relations relations_;
  RealDependencies dependencies_;
  Bounds bounds_;
  std::unique_ptr<PartialEvaluator> evaluator_;
  bool optimise_;
  std::optional<std::vector<Domain>> domains_;
  /// The base relations that depend on values, such as `loc` between computed addresses.
  std::vector<Base> conditional_;
  BitMatrix scratch_;
};

}  // namespace fenceline::solve
