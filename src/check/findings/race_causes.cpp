// Something is named as the cause only if changing it helps: with that change, the same two accesses no
// longer race in any execution that reads the same values.

#include "check/findings/race_causes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace fenceline::checks {
namespace {

struct Change {
  bool widens = false;
  bool shares = false;
  bool covers = false;
};

Mode* mode_of(Operation& operation) {
  return std::visit(
      [](auto& one) -> Mode* {
        if constexpr (requires { one.access; }) {
          return &one.access.mode;
        } else if constexpr (requires { one.mode; }) {
          return &one.mode;
        } else {
          return nullptr;
        }
      },
      operation);
}

/// Returns whether the mode is different.
bool apply(Change change, Operation& operation) {
  Mode* const mode = mode_of(operation);
  if (mode == nullptr) return false;
  const Mode before = *mode;
  if (change.covers && mode->vulkan && mode->order > Order::Relaxed) mode->vulkan->semantics = 0xF;
  if (std::holds_alternative<Barrier>(operation)) return *mode != before;
  if (change.shares && mode->vulkan && mode->order == Order::Plain &&
      !std::holds_alternative<Fence>(operation) && mode->scope == Scope::None) {
    mode->vulkan->non_private = mode->vulkan->available = mode->vulkan->visible = true;
    mode->scope = Scope::Device;
  }
  if (change.widens && (mode->scope != Scope::None || mode->order != Order::Plain))
    mode->scope = mode->vulkan ? Scope::Device : Scope::System;
  return *mode != before;
}

bool cures(Change change, const Context& context, const graph::Unrolling& unrolling, const Narrator& narrator,
           const cat::Fact& race) {
  Program program = context.program;
  bool differs = false;
  for (Body& body : program.bodies) {
    for (Instruction& instruction : body.code) differs = apply(change, instruction.operation) || differs;
  }
  if (!differs) return false;
  // The same loops get the same bounds, so the events keep their numbers.
  const LoweredProgram lowered(program, context.model.vocabulary, context.options.subgroup_size.value(),
                               context.deadline);
  graph::Unrolling same{.hard_bound = unrolling.hard_bound};
  for (std::size_t thread = 0; thread < lowered.threads(); ++thread) {
    for (const Loop& loop : lowered.flow(ThreadId(thread)).loops) {
      const Loop* const original = context.lowered.flow(ThreadId(thread)).loop_at(loop.header);
      same.bounds[&loop] = unrolling.bound(original);
      if (unrolling.spared.contains(original)) same.spared.insert(&loop);
    }
  }
  Solver solver(lowered, same, context.model, context.options, context.deadline, context.workspace);
  const Term replayed = reads_are(solver.graph(), reads_of(narrator.graph, narrator.execution));
  return !solver.find(solver.terms().both(replayed, solver.related(race.node, race.from, race.to)));
}

std::string narrow_scopes(const Narrator& narrator, const cat::Fact& race) {
  const graph::EventGraph& graph = narrator.graph;
  const ThreadId first = graph.events[race.from].thread.value();
  const ThreadId second = graph.events[race.to].thread.value();
  std::set<int> lines;
  for (std::size_t id = 0; id < graph.events.size(); ++id) {
    const Event& event = graph.events[id];
    const bool has_scope = event.label.scope != Scope::None || event.label.tags.has(Tag::Atomic) ||
                           event.label.tags.has(Tag::Relaxed);
    if (!narrator.execution.runs(id) || !has_scope ||
        graph.lowered->together(first, second, event.label.scope))
      continue;
    const Instruction& instruction = graph.lowered->instruction(event.thread.value(), event.instruction);
    if (!std::holds_alternative<Barrier>(instruction.operation))
      lines.insert(narrator.line(instruction.origin.span));
  }
  if (lines.empty()) return "a scope is too narrow: with the widest scopes, these accesses do not race";
  return fmt::format("the scope on line{} {} is too narrow: it does not include both {} and {}",
                     lines.size() > 1 ? "s" : "", fmt::join(lines, ", "), narrator.thread(first),
                     narrator.thread(second));
}

bool is_non_coherent(const graph::EventGraph& graph, std::size_t id) {
  const Event& event = graph.events[id];
  const Access* const access =
      access_of(graph.lowered->instruction(event.thread.value(), event.instruction).operation);
  return access != nullptr && access->mode.non_coherent;
}

bool is_polled(const graph::EventGraph& graph, std::size_t id) {
  const Event& event = graph.events[id];
  if (!event.is_read() || !(event.label.tags.has(Tag::NonAtomic) || event.label.tags.has(Tag::Weak) ||
                            (graph.lowered->translation().vocabulary == Vocabulary::Vulkan &&
                             !event.label.tags.has(Tag::Atomic)))) {
    return false;
  }
  return std::ranges::any_of(graph.stops, [&](const Stop& stop) {
    if (stop.kind != Stop::Kind::Idle || !stop.covers(EventId(id))) return false;
    const std::vector<Term> cone = graph.terms.cone({&stop.when, 1});
    return std::binary_search(cone.begin(), cone.end(), event.value);
  });
}

}  // namespace

std::vector<std::string> race_causes(const Context& context, const graph::Unrolling& unrolling,
                                     const Narrator& narrator, const cat::Fact& race) {
  const graph::EventGraph& graph = narrator.graph;
  if (!graph.events[race.from].thread || !graph.events[race.to].thread ||
      !graph.events[race.from].is_access())
    return {};
  const std::string& name = narrator.cell(race.from).name;
  if (context.model.vocabulary == Vocabulary::Ptx &&
      (is_non_coherent(graph, race.from) || is_non_coherent(graph, race.to))) {
    return {fmt::format(
        "{} is read through the non-coherent cache, so nothing may write it while the kernel runs", name)};
  }
  if (is_polled(graph, race.from) || is_polled(graph, race.to)) {
    return {fmt::format(
        "{} is a plain variable that a loop spins on: make it atomic, or a compiler may read it only once",
        name)};
  }
  if (context.model.vocabulary == Vocabulary::C) return {};
  for (const Change change : {Change{true}, Change{false, true}, Change{false, false, true},
                              Change{true, true}, Change{false, true, true}, Change{true, true, true}}) {
    if ((change.shares || change.covers) && context.model.vocabulary != Vocabulary::Vulkan) break;
    if (!cures(change, context, unrolling, narrator, race)) continue;
    std::vector<std::string> causes;
    if (change.widens) causes.push_back(narrow_scopes(narrator, race));
    const std::string_view lack = context.program.language == Language::Glsl
                                      ? "is not declared coherent"
                                      : "is not made available and visible";
    if (change.shares)
      causes.push_back(
          fmt::format("{} {}, so the synchronisation between the two does not cover it", name, lack));
    if (change.covers) {
      causes.push_back(fmt::format(
          "the semantics between the two leave out the storage class of {}{}", name,
          context.program.language == Language::Glsl ? " (barrier() orders only shared variables)" : ""));
    }
    return causes;
  }
  return {};
}

}  // namespace fenceline::checks
