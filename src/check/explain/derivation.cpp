// The tracer's steps are operators, which no reader wants. Only the relations that the model names are kept,
// and of those only the ones that lead from one event to another.

#include "check/explain/derivation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "cat/tracer.hpp"
#include "check/findings/narrator.hpp"

namespace fenceline::checks {
namespace {

using cat::Fact;
using Kind = cat::Node::Kind;

std::string verb_of(const std::string& relation) {
  static const std::map<std::string_view, std::string_view> verbs = {{"po", "comes before"},
                                                                     {"rf", "is read by"},
                                                                     {"co", "is overwritten by"},
                                                                     {"fr", "reads an older value than"},
                                                                     {"hb", "happens before"},
                                                                     {"sw", "synchronizes with"},
                                                                     {"rmw", "is one atomic operation with"},
                                                                     {"syncbar", "meets"},
                                                                     {"syncwait", "is waited for before"},
                                                                     {"sync_fence", "is ordered before"},
                                                                     {"addr", "gives the address of"},
                                                                     {"data", "gives the value of"},
                                                                     {"ctrl", "decides whether to run"},
                                                                     {"sdep", "is really needed for"}};
  const auto found = verbs.find(relation);
  return found != verbs.end() ? std::string(found->second) : fmt::format("is related by {} to", relation);
}

/// Whether a relation only narrows down the pairs of another, as "same location" does.
bool is_qualifier(cat::Evaluator& evaluator, cat::NodeId id) {
  const cat::Node& node = evaluator.model().nodes[id];
  if (evaluator.depends_on_choices(id)) return false;
  if (node.kind == Kind::Product || node.kind == Kind::Inverse) return true;
  return node.base != Base::Barrier && evaluator.value(id) == evaluator.value(id).inverse();
}

std::size_t leaves(const std::vector<Step>& steps) {
  std::size_t count = 0;
  for (const Step& step : steps) count += std::max<std::size_t>(1, leaves(step.because));
  return count;
}

class Unfolding {
 public:
  Unfolding(cat::Evaluator& candidate, const Deadline& deadline)
      : evaluator_(candidate), deadline_(deadline), narrator_(candidate), tracer_(candidate) {}

  /// The facts that the steps so far rest on.
  cat::Grounds grounds;

  /// The steps of a pair that an axiom forbids. Their events are those of the execution.
  std::vector<Step> cycle(const Fact& fault) {
    std::vector<Step> result = steps(fault);
    while (result.size() == 1 && !result[0].because.empty())
      result = std::vector(std::move(result[0].because));
    return result;
  }

  Reason reason(const cat::Check& axiom, std::vector<Step> cycle) {
    Reason result{axiom.name, axiom.file, axiom.line, axiom.text};
    std::vector<std::size_t> culprits;
    std::vector<Witness::Edge> edges;
    for (Step& step : cycle) renumber(step, culprits, edges);
    result.cycle = std::move(cycle);
    result.candidate = narrator_.witness(culprits, edges);
    return result;
  }

  [[nodiscard]] std::string signature(const std::vector<Step>& cycle) const {
    std::vector<std::string> parts;
    const auto line = [&](std::size_t id) {
      return narrator_.execution.events[id].thread ? narrator_.line(narrator_.origin(id).span) : 0;
    };
    for (const Step& step : cycle)
      parts.push_back(fmt::format("{} {} {}", line(step.from), step.relation, line(step.to)));
    std::ranges::sort(parts);
    return fmt::to_string(fmt::join(parts, ";"));
  }

 private:
  /// A fact whose premises are being unfolded.
  struct Frame {
    Fact fact;
    bool shown = true;
    cat::Grounds premises;
    std::size_t next_premise = 0;
    std::vector<Step> parts;
  };

  /// Depth first, on a stack of its own, since a model may chain thousands of definitions.
  std::vector<Step> steps(const Fact& root) {
    // Below this many operators, the steps are listed without the definitions that join them.
    constexpr std::size_t deepest_named = 200;
    std::vector<Frame> stack = {open(root, true)};
    while (true) {
      deadline_.poll();
      Frame& frame = stack.back();
      if (frame.next_premise < frame.premises.present.size()) {
        const Fact premise = frame.premises.present[frame.next_premise++];
        const bool qualifies = evaluator_.model().nodes[frame.fact.node].kind == Kind::Intersection &&
                               is_qualifier(evaluator_, premise.node);
        stack.push_back(open(premise, frame.shown && !qualifies));
        continue;
      }
      std::vector<Step> found = close(std::move(frame), stack.size() <= deepest_named);
      stack.pop_back();
      if (stack.empty()) return found;
      std::ranges::move(found, std::back_inserter(stack.back().parts));
    }
  }

  Frame open(const Fact& fact, bool shown) {
    if (evaluator_.model().nodes[fact.node].has_left()) return {fact, shown, tracer_.why(fact)};
    grounds.present.push_back(fact);
    return {fact, shown};
  }

  std::vector<Step> close(Frame frame, bool keeps_definition) {
    const Fact& fact = frame.fact;
    const cat::Node& node = evaluator_.model().nodes[fact.node];
    std::vector<Step> parts = std::move(frame.parts);
    for (const Fact& lack : frame.premises.absent) add_lack(lack, frame.shown, parts);
    if (!frame.shown || node.name.empty() || node.diagonal) return parts;
    if (node.has_left() && (parts.empty() || !keeps_definition)) return parts;
    const bool is_alias = parts.size() == 1 && parts[0].from == fact.from && parts[0].to == fact.to;
    if (is_alias && (fact.node != evaluator_.model().happens_before || parts[0].relation == "po"))
      return parts;
    return {{node.name, fact.from, fact.to, sentence(fact, verb_of(node.name)), std::move(parts)}};
  }

  [[nodiscard]] std::string sentence(const Fact& fact, const std::string& verb) const {
    return fmt::format("{} {} {}", narrator_.event(fact.from), verb, narrator_.event(fact.to));
  }

  void add_lack(const Fact& lack, bool shown, std::vector<Step>& parts) {
    grounds.absent.push_back(lack);
    if (!shown || !evaluator_.depends_on_choices(lack.node)) return;
    const std::string& name = evaluator_.model().nodes[lack.node].name;
    parts.push_back({"not " + (name.empty() ? "ordered" : name), lack.from, lack.to,
                     sentence(lack, name.empty() ? "is not ordered, as the axiom requires, with"
                                                 : fmt::format("is not related by {} to", name))});
  }

  /// Marks what the picture is to show: program order, communication and synchronisation.
  void renumber(Step& step, std::vector<std::size_t>& culprits, std::vector<Witness::Edge>& edges,
                bool drawn = true) {
    const bool is_edge = step.because.empty() || step.relation == "fr" || step.relation == "sw";
    if (drawn && is_edge) {
      culprits.insert(culprits.end(), {step.from, step.to});
      edges.push_back({step.relation, step.from, step.to, true});
    }
    for (Step& part : step.because) renumber(part, culprits, edges, drawn && !is_edge);
    step.from = narrator_.index(step.from);
    step.to = narrator_.index(step.to);
  }

  cat::Evaluator& evaluator_;
  const Deadline& deadline_;
  Narrator narrator_;
  cat::Tracer tracer_;
};

}  // namespace

Derivation derive(cat::Evaluator& candidate, const cat::Check& axiom, const Deadline& deadline) {
  constexpr std::size_t most_tried = 64;
  std::vector<Fact> faults;
  candidate.value(axiom.node).for_each([&](std::size_t from, std::size_t to) {
    if (faults.size() < most_tried) faults.push_back({axiom.node, from, to});
  });
  Unfolding unfolding(candidate, deadline);
  std::optional<std::vector<Step>> shortest;
  Derivation result;
  for (const Fact& fault : faults) {
    unfolding.grounds = {};
    std::vector<Step> cycle = unfolding.cycle(fault);
    if (shortest && leaves(cycle) >= leaves(*shortest)) continue;
    shortest = std::move(cycle);
    result.grounds = unfolding.grounds;
  }
  result.signature = unfolding.signature(shortest.value_or(std::vector<Step>()));
  result.reason = unfolding.reason(axiom, shortest.value_or(std::vector<Step>()));
  return result;
}

}  // namespace fenceline::checks
