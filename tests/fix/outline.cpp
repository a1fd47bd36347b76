#include "fix/outline.hpp"

#include <map>

#include "lower/flow.hpp"

namespace fenceline::fixes {
namespace {

std::optional<OutlineStep> step_of(const Operation& operation) {
  OutlineStep step{operation.index()};
  if (const Access* const access = access_of(operation)) {
    step.mode = access->mode;
  } else if (const auto* const fence = std::get_if<Fence>(&operation)) {
    step.mode = fence->mode;
  } else if (const auto* const barrier = std::get_if<Barrier>(&operation)) {
    step.mode = barrier->mode;
  } else {
    return std::nullopt;
  }
  if (const auto* const update = std::get_if<Update>(&operation))
    step.on_failure = {.order = update->failure, .vulkan = update->failure_semantics};
  return step;
}

/// `steps` has the step of each instruction that is one, and of the end.
std::set<std::size_t> first_steps_from(const Body& body, std::size_t start,
                                       const std::map<std::size_t, std::size_t>& steps) {
  std::set<std::size_t> found;
  std::set<std::size_t> seen;
  for (std::vector<std::size_t> pending = {start}; !pending.empty();) {
    const std::size_t at = pending.back();
    pending.pop_back();
    if (const auto step = steps.find(at); step != steps.end()) {
      found.insert(step->second);
    } else if (seen.insert(at).second) {
      for (const std::size_t next : successors(body, at)) pending.push_back(next);
    }
  }
  return found;
}

Outline outline_of(const Body& body) {
  Outline outline(1);
  std::map<std::size_t, std::size_t> steps;
  for (std::size_t at = 0; at < body.code.size(); ++at) {
    std::optional<OutlineStep> step = step_of(body.code[at].operation);
    if (!step) continue;
    for (const std::size_t earlier : body.code[at].unsequenced) {
      if (steps.contains(earlier)) step->unsequenced.insert(steps[earlier]);
    }
    steps[at] = outline.size();
    outline.push_back(std::move(*step));
  }
  steps[body.code.size()] = outline.size();
  outline.front().next = first_steps_from(body, 0, steps);
  for (const auto& [at, step] : steps) {
    if (step < outline.size()) outline[step].next = first_steps_from(body, at + 1, steps);
  }
  return outline;
}

}  // namespace

std::vector<Outline> outlines_of(const Program& program) {
  std::vector<Outline> outlines;
  outlines.reserve(program.bodies.size());
  for (const Body& body : program.bodies) outlines.push_back(outline_of(body));
  return outlines;
}

}  // namespace fenceline::fixes
