// Why no order, scope or fence helps: by asking what else would make the finding go away.

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "check/fix/trials.hpp"

namespace fenceline::repair {
namespace {

/// Whether the question has a finding under `options` and sequential consistency.
bool fails_when_interleaved(Trials& trials, const Options& options) {
  const std::string text(cat::library_file("sc.cat").value_or(""));
  const cat::Model model = cat::compile(std::make_shared<const Source>("sc.cat", text), {});
  try {
    return !trials.run_under(trials.as_typed(), &model, options).failed.empty();
  } catch (const NotExpressible&) {
    return false;
  }
}

/// The promise of progress that a hang lacks, or nothing if it hangs with all of them.
std::string missing_promise(Trials& trials, const Choice& strongest, Options options) {
  const auto ends = [&] { return trials.run_under(strongest, nullptr, options).correct(); };
  if (std::exchange(options.lockstep, false) && ends()) {
    return "It ends without lockstep: a lane waits for another lane of its own warp, which cannot run "
           "meanwhile. "
           "Restructure the loop so that each lane finishes its work inside it.";
  }
  if (std::exchange(options.subgroup_scheduler, Scheduler::Fair) != Scheduler::Fair && ends())
    return "It needs a fair scheduler of subgroups: one waits for another that is not promised progress.";
  if (std::exchange(options.scheduler, Scheduler::Fair) != Scheduler::Fair && ends())
    return "It needs a fair scheduler: a thread waits for a workgroup that is not promised progress.";
  return {};
}

/// A plain load in a loop that writes nothing, and so can only be waiting.
const Instruction* plain_flag(const Program& program) {
  for (const Body& body : program.bodies) {
    for (std::size_t last = 0; last < body.code.size(); ++last) {
      const auto* const back = std::get_if<Jump>(&body.code[last].operation);
      if (back == nullptr || back->target > last) continue;
      const auto loop = std::span(body.code).subspan(back->target, last - back->target);
      const auto writes = [](const Instruction& instruction) {
        return std::holds_alternative<Store>(instruction.operation) ||
               std::holds_alternative<Update>(instruction.operation);
      };
      const auto found = std::ranges::find_if(loop, [](const Instruction& instruction) {
        const auto* const load = std::get_if<Load>(&instruction.operation);
        return load != nullptr && load->access.mode.order == Order::Plain;
      });
      if (found != loop.end() && std::ranges::none_of(loop, writes)) return &*found;
    }
  }
  return nullptr;
}

std::string cause_of_race(const Program& program) {
  if (const Instruction* const flag = plain_flag(program)) {
    return fmt::format("Line {} waits on `{}`, which is a plain access. It must become atomic.",
                       program.source->line(flag->origin.span), program.source->flat_text(flag->origin.span));
  }
  return "Fences order plain accesses only where threads also communicate through an atomic. The variable, "
         "or "
         "the flag that guards it, must become atomic, or both accesses must hold a lock.";
}

std::string cause(Trials& trials, const Choice& strongest, const std::string& question) {
  if (question == "race") return cause_of_race(trials.program());
  Options options = trials.options();
  options.ask = {question};
  if (question == "hang") {
    if (std::string promise = missing_promise(trials, strongest, options); !promise.empty()) return promise;
    if (fails_when_interleaved(trials, options)) {
      return "It hangs under sequential consistency too, so the algorithm must change: look for locks taken "
             "in "
             "opposite orders, a barrier that some thread skips, or a wait that nothing ends.";
    }
  } else if ((question == "holds" || question == "assert_fails") && fails_when_interleaved(trials, options)) {
    return "It happens under sequential consistency too, so the fault is in the algorithm and not in its "
           "orders.";
  }
  return "Nothing that this language can say makes the model rule it out. Vulkan, for one, cannot order a "
         "store "
         "before a later load, and no fence orders plain accesses alone.";
}

}  // namespace

std::string describe_failure(const Trial& trial) {
  if (trial.failed == "race") return "a data race";
  if (trial.failed == "holds") return "an outcome that breaks the claim";
  if (trial.failed == "assert_fails") return "a failed assertion";
  if (trial.failed == "hang") return "a hang";
  if (trial.failed == "deadlock_prone") return "a deadlock-prone reordering";
  return fmt::format("the flag '{}'", trial.failed);
}

void append_details(const Trial& trial, std::vector<std::string>& reasons) {
  const std::vector<Finding>& findings = trial.result.findings;
  const auto finding = std::ranges::find(findings, trial.failed, &Finding::question);
  const std::vector<std::string>& lines = finding != findings.end() ? finding->lines : trial.result.notes;
  reasons.insert(reasons.end(), lines.begin(), lines.end());
}

std::vector<std::string> diagnose(Trials& trials, const Choice& strongest, const Trial& trial) {
  std::vector<std::string> reasons = {
      fmt::format("With every order and scope at its strongest and a fence at every step, there is still {}.",
                  describe_failure(trial))};
  append_details(trial, reasons);
  reasons.push_back(cause(trials, strongest, trial.failed));
  return reasons;
}

}  // namespace fenceline::repair
