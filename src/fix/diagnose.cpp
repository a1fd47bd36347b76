// Explains a finding that no order, scope or fence mends, by testing what else would make it go away.

#include "fix/diagnose.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "check/hardware/cases.hpp"
#include "lower/flow.hpp"

namespace fenceline::fixes {
namespace {

constexpr const char* advice_on_race =
    "Fences order plain accesses only where threads also communicate through an atomic. The variable, "
    "or the flag that guards it, must become atomic, or both accesses must hold a lock.";

constexpr const char* advice_on_race_in_kernels =
    "A barrier orders only the threads of one {}, and a fence only those that also communicate through an "
    "atomic. The accesses must become atomic, hold a lock, or go into statements or launches that follow "
    "each other.";

/// Whether the question has a finding under `options` and sequential consistency.
bool fails_when_interleaved(Trials& trials, const Options& options) {
  const std::string text(cat::library_file("sc.cat").value_or(""));
  const cat::Model model = cat::compile(std::make_shared<const Source>("sc.cat", text), {});
  try {
    return trials.run_under(trials.no_changes(), &model, options).failed.has_value();
  } catch (const NotExpressible&) {
    return false;
  }
}

/// The promise of progress that a hang lacks, or nothing if it hangs with all of them.
std::optional<Diagnosis> missing_promise(Trials& trials, const Candidate& strongest, Options options) {
  const checks::Hardware hardware = checks::assumed_hardware(trials.program(), options);
  const auto ends = [&] { return trials.run_under(strongest, nullptr, options).is_correct(); };
  options.lockstep = false;
  if (hardware.lockstep && ends()) {
    return Diagnosis{
        "It ends without lockstep: a lane waits for another lane of its own warp, which cannot run "
        "meanwhile. Restructure the loop so that each lane finishes its work inside it.",
        options};
  }
  options.subgroup_scheduler = Scheduler::Fair;
  if (hardware.subgroup_scheduler != Scheduler::Fair && ends()) {
    return Diagnosis{
        "It needs a fair scheduler of subgroups: one waits for another that is not promised progress.",
        options};
  }
  options.scheduler = Scheduler::Fair;
  if (hardware.scheduler != Scheduler::Fair && ends()) {
    return Diagnosis{
        "It needs a fairer scheduler: a thread waits for a workgroup that is not promised progress.",
        options};
  }
  return std::nullopt;
}

/// The loop writes nothing and counts nothing, so it ends only once another thread has changed what it reads.
bool only_waits(const Body& body, const Loop& loop) {
  const auto writes = [](const Instruction& instruction) {
    return std::holds_alternative<Store>(instruction.operation) ||
           std::holds_alternative<Update>(instruction.operation);
  };
  return loop.changed.empty() &&
         std::none_of(body.code.data() + loop.header, body.code.data() + loop.end, writes);
}

/// The load, if the instruction is a plain one and part of the race.
const Load* racing_load(const Program& program, const Instruction& instruction, const Witness& race) {
  const auto* const load = std::get_if<Load>(&instruction.operation);
  if (load == nullptr || load->access.mode.order != Order::Plain) return nullptr;
  const bool races = std::ranges::any_of(race.events, [&](const Witness::Event& event) {
    return event.culprit && event.kind == Witness::Kind::Read &&
           event.line == program.source->line(instruction.origin.span) &&
           event.text == program.source->flat_text(instruction.origin.span);
  });
  return races ? load : nullptr;
}

bool races_through_read_only_cache(const Program& program, const Witness& race) {
  return std::ranges::any_of(program.bodies, [&](const Body& body) {
    return std::ranges::any_of(body.code, [&](const Instruction& instruction) {
      const Load* const load = racing_load(program, instruction, race);
      return load != nullptr && load->access.mode.non_coherent;
    });
  });
}

/// A plain load that is part of the race, in a loop that only waits.
const Instruction* plain_flag(const Program& program, const Witness& race) {
  for (const Body& body : program.bodies) {
    const Flow flow = analyse_flow(body, {}, false);
    for (const Loop& loop : flow.loops) {
      if (!only_waits(body, loop)) continue;
      for (std::size_t at = loop.header; at < loop.end; ++at) {
        if (racing_load(program, body.code[at], race) != nullptr) return &body.code[at];
      }
    }
  }
  return nullptr;
}

std::string cause_of_race(const Program& program, const Result& result) {
  const Finding* const race = finding_on(result, name_of(QuestionKind::Race));
  if (races_through_read_only_cache(program, race->witness))
    return "No fence reaches the read-only cache. Data that is written must be read with an ordinary load.";
  if (const Instruction* const flag = plain_flag(program, race->witness)) {
    return fmt::format("Line {} waits on `{}`, which is a plain access. It must become atomic.",
                       program.source->line(flag->origin.span), program.source->flat_text(flag->origin.span));
  }
  return advice_on_race;
}

/// The witness shows whether it needs a reordering, so that takes no further search.
std::string cause_in_program(const Trial& counterexample) {
  if (counterexample.fails_on(QuestionKind::Race)) return advice_on_race;
  const Witness& witness = finding_on(counterexample.result, counterexample.question())->witness;
  if (std::ranges::count(witness.edges, "unordered", &Witness::Edge::relation) > 0)
    return "Each use of an object must be ordered within its life, by a lock, a join, or a release that is "
           "acquired.";
  if (counterexample.replay.is_interleaving && !counterexample.fails_on(QuestionKind::DeadlockProne))
    return "The fault is in the algorithm and not in its orders.";
  return "What would have to change is not an order that is typed in your files.";
}

}  // namespace

std::string describe_failure(const Trial& trial) {
  return about(info_of(kind_of(trial.question())).words.noun, trial.question());
}

void append_details(const Trial& trial, std::vector<std::string>& reasons) {
  const Finding* const finding = trial.failed ? finding_on(trial.result, trial.question()) : nullptr;
  const std::vector<std::string>& lines = finding != nullptr ? finding->lines : trial.result.notes;
  reasons.insert(reasons.end(), lines.begin(), lines.end());
}

void append_fixed_places(const Trials& trials, std::vector<std::string>& reasons) {
  if (trials.patcher() == nullptr || trials.patcher()->fixed_places().empty()) return;
  reasons.push_back(
      fmt::format("No other order was tried at {}: it is not typed there in a form that can be changed, as "
                  "in the body of a macro.",
                  fmt::join(trials.patcher()->fixed_places(), ", ")));
}

Diagnosis diagnose(Trials& trials, const Candidate& strongest, const Trial& counterexample) {
  const QuestionKind kind = kind_of(counterexample.question());
  const Program& program = trials.program();
  Options options = trials.options();
  options.ask = {counterexample.question()};
  if (kind == QuestionKind::Hang && !program.image) {
    if (std::optional<Diagnosis> promise = missing_promise(trials, strongest, options)) return *promise;
  }
  if (program.gpu && kind == QuestionKind::Race)
    return {fmt::format(advice_on_race_in_kernels, program.traits.workgroup_noun)};
  if (program.is_real()) return {cause_in_program(counterexample)};
  if (kind == QuestionKind::Race) return {cause_of_race(program, counterexample.result)};
  if (kind == QuestionKind::Hang) {
    if (fails_when_interleaved(trials, options)) {
      return {
          "It hangs under sequential consistency too, so the algorithm must change: look for locks taken "
          "in opposite orders, a barrier that some thread skips, or a wait that nothing ends."};
    }
  } else if ((kind == QuestionKind::Holds || kind == QuestionKind::AssertFails) &&
             fails_when_interleaved(trials, options)) {
    return {
        "It happens under sequential consistency too, so the fault is in the algorithm and not in its "
        "orders."};
  }
  return {
      "Nothing that this language can say makes the model rule it out. Vulkan, for one, cannot order a "
      "store before a later load, and no fence orders plain accesses alone."};
}

}  // namespace fenceline::fixes
