// Something is named as the cause only if changing it helps: with that change, the same two accesses no
// longer race in any execution that reads the same values.

#include "check/findings/race_causes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "check/findings/narrator.hpp"

namespace fenceline::checks {
namespace {

/// What is tried on every operation of the test at once.
struct Change {
  /// Each scope becomes the widest.
  bool widens = false;
  /// Each plain access becomes available and visible.
  bool shares = false;
  /// Each order covers all the storage classes.
  bool covers = false;
};

/// The smallest first.
constexpr auto changes_to_try = std::to_array<Change>({{.widens = true},
                                                       {.shares = true},
                                                       {.covers = true},
                                                       {.widens = true, .shares = true},
                                                       {.shares = true, .covers = true},
                                                       {.widens = true, .shares = true, .covers = true}});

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

bool cures(Change change, const Context& context, const Execution& execution, const cat::Fact& race) {
  Program program = context.program;
  bool differs = false;
  for (Body& body : program.bodies) {
    for (Instruction& instruction : body.code) differs = apply(change, instruction.operation) || differs;
  }
  if (!differs) return false;
  const std::vector<questions::FaultSite> racing = questions::sites_of(execution, race);
  const auto is_same_race = [&](std::span<const questions::FaultSite> sites) {
    return std::ranges::equal(sites, racing,
                              [](const questions::FaultSite& a, const questions::FaultSite& b) {
                                return a.thread == b.thread && a.writes == b.writes &&
                                       a.origin->span == b.origin->span && a.origin->calls == b.origin->calls;
                              });
  };
  std::vector<std::size_t> accesses(execution.threads.size());
  for (const Execution::Event& event : execution.events) {
    if (event.thread && event.is_access()) ++accesses[*event.thread];
  }
  const Context changed(program, context.model, context.options, context.engines,
                        questions::Prefix{values_read(execution), std::move(accesses)});
  return changed.ask(questions::RaisesFlag{name_of(QuestionKind::Race), is_same_race}) == Verdict::No;
}

std::string narrow_scopes(const Narrator& narrator, const cat::Fact& race) {
  const Execution& execution = narrator.execution;
  const ThreadId first = execution.events[race.from].thread.value();
  const ThreadId second = execution.events[race.to].thread.value();
  std::set<int> lines;
  for (const Execution::Event& event : execution.events) {
    const bool has_scope = event.label.scope != Scope::None || event.label.tags.has(Tag::Atomic) ||
                           event.label.tags.has(Tag::Relaxed);
    if (event.thread && has_scope && event.kind != Execution::Event::Kind::Barrier &&
        !narrator.layout.together(first, second, event.label.scope))
      lines.insert(narrator.line(event.origin->span));
  }
  if (lines.empty()) return "a scope is too narrow: with the widest scopes, these accesses do not race";
  return fmt::format("the scope on line{} {} is too narrow: it does not include both {} and {}",
                     lines.size() > 1 ? "s" : "", fmt::join(lines, ", "), narrator.thread(first),
                     narrator.thread(second));
}

}  // namespace

std::vector<std::string> race_causes(const Context& context, cat::Evaluator& witness) {
  const std::vector<cat::Fact> races =
      raising_pairs(questions::RaisesFlag{name_of(QuestionKind::Race)}, witness, 1);
  if (races.empty()) return {};
  const cat::Fact& race = races.front();
  const Execution::Event& first = witness.execution().events[race.from];
  const Execution::Event& second = witness.execution().events[race.to];
  if (race.from == race.to || !first.thread || !second.thread || !first.is_access()) return {};
  const Narrator narrator(witness);
  const std::string& name = narrator.cell(race.from).name;
  if (context.model.vocabulary == Vocabulary::Ptx && (first.is_non_coherent || second.is_non_coherent)) {
    return {fmt::format(
        "{} is read through the non-coherent cache, so nothing may write it while the kernel runs", name)};
  }
  if (first.is_plain_poll || second.is_plain_poll) {
    return {fmt::format(
        "{} is a plain variable that a loop spins on: {}, or a compiler may read it only once", name,
        context.model.vocabulary == Vocabulary::Linux ? "use READ_ONCE and WRITE_ONCE" : "make it atomic")};
  }
  if (!is_of_gpu(context.model.vocabulary)) return {};
  for (const Change change : changes_to_try) {
    if ((change.shares || change.covers) && context.model.vocabulary != Vocabulary::Vulkan) break;
    if (!cures(change, context, witness.execution(), race)) continue;
    std::vector<std::string> causes;
    if (change.widens) causes.push_back(narrow_scopes(narrator, race));
    const bool is_shader = context.program.traits.has_coherent_qualifier;
    const std::string_view lack =
        is_shader ? "is not declared coherent" : "is not made available and visible";
    if (change.shares)
      causes.push_back(
          fmt::format("{} {}, so the synchronisation between the two does not cover it", name, lack));
    if (change.covers) {
      causes.push_back(fmt::format("the semantics between the two leave out the storage class of {}{}", name,
                                   is_shader ? " (barrier() orders only shared variables)" : ""));
    }
    return causes;
  }
  return {};
}

}  // namespace fenceline::checks
