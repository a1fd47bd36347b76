// The explorer needs to know a program's threads, cells and labels before it starts. So it starts with none,
// and starts again whenever a thread asks for more.

#include <fmt/format.h>

#include "explore/pursuit.hpp"
#include "machine/process/set_up.hpp"
#include "support/limits.hpp"

namespace fenceline::explore {
namespace {

using questions::Asked;

/// Plain accesses that `hb` orders are left out of the graph. The model must not be able to tell.
std::optional<std::string> why_not_for_programs(const cat::Model& model, const Rules& rules) {
  if (!rules.happens_before()) return "it defines no 'hb' that is a closure of po and synchronisation";
  if (!model.properties.coherence_with_hb && !cat::is_coherent_with_causes(model))
    return "it may let a read miss a write that happens before it";
  if (model.uses(Base::Address) || model.uses(Base::Data) || model.uses(Base::Control))
    return "it uses addr, data or ctrl";
  const auto label_of = [](Opcode op, Order order) { return machine::program_label(op, order); };
  if (!rules.happens_before_acquire(label_of(Opcode::Store, Order::Release),
                                    label_of(Opcode::Load, Order::Acquire)))
    return "a release does not synchronize with an acquire in it";
  return std::nullopt;
}

std::vector<EventLabel> all_labels() {
  std::vector<EventLabel> labels = machine::program_labels();
  labels.push_back({{Tag::Write, Tag::Initial}});
  return labels;
}

bool defines_ndebug(const ParseOptions& options) {
  return std::ranges::any_of(options.defines, [](const auto& macro) { return macro.first == "NDEBUG"; }) ||
         std::ranges::count(options.compiler_flags, "-DNDEBUG") > 0;
}

class ProgramExplorer final : public questions::Engine {
 public:
  explicit ProgramExplorer(const questions::Task& task) : task_(task), guide_(task.model) {
    const Source& source = *task.lowered.program().source;
    if (task.options.engine == fenceline::Engine::Z3 || task.options.engine == fenceline::Engine::Direct)
      throw source.error({}, "only the explorer takes a real program: leave out --engine");
    const auto cannot = [&](const std::string& why) {
      return source.error(
          {}, fmt::format("a real program cannot be checked under {}, since {}", task.model.name, why));
    };
    if (const std::optional<std::string> why = why_not_searchable(task.model))
      throw NotExpressible(cannot(*why));
    const std::vector<EventLabel> labels = all_labels();
    const Rules rules(guide_.model(), labels, false, {});
    if (const std::optional<std::string> why = why_not_for_programs(guide_.model(), rules))
      throw NotExpressible(cannot(*why));
    for (const FlagWatch& flag : rules.flags()) {
      if (!flag.is_about_conflicts || !flag.is_cleared_by_order) other_flags_.insert(flag.name);
    }
  }

  void answer(questions::Inquiry& inquiry) override {
    using namespace questions;
    Pursuit::Aims aims{inquiry.open<RaisesFlag, FailsAssertion, Hangs, Reorders>()};
    std::erase_if(aims.questions, [&](const Asked* asked) {
      const std::string name = name_of(asked->question);
      if (other_flags_.contains(name))
        inquiry.note(fmt::format(
            "'{}' is not about unordered conflicts, and only such a flag is looked for in a real program",
            name));
      return other_flags_.contains(name);
    });
    if (aims.questions.empty()) return;
    if (defines_ndebug(task_.lowered.program().options))
      inquiry.note("NDEBUG is defined, so no assert() is checked");
    if (!set_up_) set_up_.emplace(*task_.lowered.program().image, task_.deadline);
    for (Work lost = 0;;) {
      const machine::Blueprint blueprint(*set_up_, shape_);
      const Subject subject(task_, guide_, blueprint);
      try {
        if (lost > 0) scout(subject, lost / 4);
        is_complete_ = Pursuit(subject, inquiry, nullptr, aims).run(Plan::Preemption::Never);
        return;
      } catch (const ShapeIsShort& short_of) {
        const std::size_t before = shape_.size();
        shape_.add(short_of.needs);
        if (shape_.size() == before) throw InternalError("a thread asks for what it has");
        lost = std::max(lost, short_of.lost);
      }
      task_.deadline.poll();
    }
  }

  questions::Coverage coverage() override { return {is_complete_, false}; }

  bool each_execution(const questions::Ends&, const Visitor&) override {
    throw task_.lowered.program().source->error({}, "the executions of a real program cannot be listed");
  }

  bool each_candidate(const questions::Ends&, const cat::Check&, const cat::Model&,
                      const CandidateVisitor&) override {
    throw InternalError("the explorer visits only executions that the model allows");
  }

 private:
  /// Takes random paths, which find a rare need sooner than the search does. Throws `ShapeIsShort`.
  void scout(const Subject& subject, Work work) {
    const Plan plan = first_plan(subject, {});
    std::size_t blocks = 1;
    for (Work spent = 0; spent < work && blocks * slots_in_a_block <= limits::explored_steps; blocks *= 2) {
      State state(subject, plan, blocks);
      state.forget();
      Walk walk(state);
      try {
        while (spent + state.work < work && state.gaps.needs.size() == 0) {
          walk.sample(++seed_, state.work + work / 16, [] { return true; });
          state.work += 1000;
          task_.deadline.poll();
        }
      } catch (const OutOfSlots&) {
      }
      if (state.gaps.needs.size() > 0) throw ShapeIsShort{std::move(state.gaps.needs)};
      spent += state.work;
    }
  }

  const questions::Task& task_;
  const Guide guide_;
  /// The flags that the search cannot look for.
  std::set<std::string> other_flags_;
  std::optional<machine::SetUp> set_up_;
  machine::Shape shape_;
  std::uint64_t seed_ = 0;
  bool is_complete_ = false;
};

}  // namespace

std::unique_ptr<questions::Engine> make_program_explorer(const questions::Task& task) {
  return std::make_unique<ProgramExplorer>(task);
}

}  // namespace fenceline::explore
