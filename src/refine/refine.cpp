// Compares the two tests alone, and then in contexts of growing size. What is found is checked once more, for
// its execution.

#include "refine/refine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "check/hardware/everywhere.hpp"
#include "refine/search.hpp"
#include "support/deadline.hpp"
#include "vocabulary/questions.hpp"

namespace fenceline::refine {
namespace {

using Status = Refinement::Status;

std::string state_text(const Program& program, const State& state) {
  const TestLayout layout{program.source.get(), program.traits.vocabulary, program.objects};
  std::vector<std::string> parts;
  for (const Observable& one : program.condition.observed) {
    if (one.listed)
      parts.push_back(fmt::format("{}={}", one.name, layout.value_text(state[parts.size()], one.type)));
  }
  return fmt::format("{}", fmt::join(parts, " "));
}

/// The same test, with the condition that `state` exists.
Program asking_for(Program program, const State& state) {
  Condition& condition = program.condition;
  condition.quantifier = Quantifier::Exists;
  condition.proposition = Expr::constant(1, bool_type);
  for (std::size_t i = 0, column = 0; i < condition.observed.size(); ++i) {
    if (!condition.observed[i].listed) continue;
    const IntType type = condition.observed[i].type;
    condition.proposition = Expr::make(
        Op::All, bool_type, std::move(condition.proposition),
        Expr::make(Op::Equal, type, Expr::of(RegisterId(i), type), Expr::constant(state[column++], type)));
  }
  std::string text = program.source->text() + '\n';
  const auto begin = static_cast<std::uint32_t>(text.size());
  text += "exists " + state_text(program, state);
  condition.span = condition.proposition_span = {begin, static_cast<std::uint32_t>(text.size())};
  program.source = std::make_shared<const Source>(program.source->name(), std::move(text));
  return program;
}

/// Contexts are made of the atomics of C and of GPUs.
void require_contexts(const Program& test, const cat::Model& model) {
  const Vocabulary own = test.traits.vocabulary;
  if (!has_own_events(own) && model.vocabulary != Vocabulary::Linux) return;
  throw Error(fmt::format("there are no contexts for a test for {}: leave out --context",
                          name_of(has_own_events(own) ? own : model.vocabulary)),
              {test.source->name()});
}

class Refiner {
 public:
  Refiner(Pair pair, const Options& options) : pair_(std::move(pair)), options_(with_clock_started(options)) {
    options_.survey_progress = false;
  }

  Refinement run(int context) {
    const auto side = [](const Subject& subject) {
      return Refinement::Side{subject.typed->name(), subject.program.name, subject.model->name};
    };
    result_ = {Status::Unknown, side(pair_.before), side(pair_.after), pair_.observed};
    result_.notes = pair_.notes;
    if (const std::optional<Interrupted> interruption = interruption_of([&] { decide(context); })) {
      if (result_.status == Status::Refines) result_.status = Status::Unknown;
      note(interruption->reason);
    }
    return std::move(result_);
  }

 private:
  void decide(int context) {
    const Behaviours before = behaviours_of(pair_, pair_.before, pair_.before.program, options_, engines_);
    const Behaviours after = behaviours_of(pair_, pair_.after, pair_.after.program, options_, engines_);
    for (const std::string& text : before.notes) note("BEFORE: " + text);
    for (const std::string& text : after.notes) note("AFTER: " + text);
    if (before.is_undefined) {
      result_.status = Status::Undefined;
      return show_fault(pair_.before, pair_.before.program, *before.faults.begin());
    }
    if (Additions added = additions(after, before); !added.empty()) return show({{}, std::move(added)});
    if (!is_within(after, before)) return;
    result_.status = Status::Refines;
    if (before.has_all_states && before.states.empty()) note("neither test has a final state");
    for (const Fault& fault : after.faults) {
      if (kind_of(fault.question) == QuestionKind::Hang)
        note("both tests can hang, and hangs are not told apart");
      if (kind_of(fault.question) == QuestionKind::AssertFails) note("both tests can fail an assertion");
    }
    if (context > 0) search(context);
  }

  void search(int most) {
    alphabet_ = alphabet_of(pair_);
    if (alphabet_.variables.empty() && !alphabet_.left_out.empty()) {
      result_.status = Status::Unknown;
      return note("AFTER adds nothing by itself, but no context can reach the variables of these tests");
    }
    add_computed_values();
    result_.coverage = describe(pair_, alphabet_);
    for (int accesses = 1; accesses <= most; ++accesses) {
      const Outcome outcome = search_contexts(pair_, alphabet_, accesses, options_);
      if (outcome.difference) return show(*outcome.difference);
      for (const std::string& doubt : outcome.doubts) note(doubt);
      if (!outcome.doubts.empty()) result_.status = Status::Unknown;
      if (result_.status == Status::Unknown) {
        Deadline(options_).poll();
        continue;
      }
      result_.accesses_covered = accesses;
      result_.contexts_covered += outcome.contexts;
    }
  }

  /// The code does not show every value that a variable takes, but a thread that loads it sees them.
  void add_computed_values() {
    for (std::size_t i = 0; i < alphabet_.variables.size(); ++i) {
      SharedVariable& variable = alphabet_.variables[i];
      if (!variable.is_atomic || variable.is_mutex) continue;
      // The last place is within the narrowest scope, where the load is least likely to race.
      const Context reader = {{{{Action::Kind::Load, i}}, alphabet_.places.size() - 1}};
      for (const Subject* const subject : {&pair_.before, &pair_.after}) {
        const Program program = with_context(pair_, *subject, alphabet_, reader);
        for (const auto& entry : behaviours_of(pair_, *subject, program, options_, engines_).states)
          add_value(variable, entry.first.back());
      }
    }
  }

  void show(const Difference& difference) {
    result_.status = Status::Adds;
    const Listing listing = write_context(pair_, alphabet_, difference.context);
    result_.context = listing.text;
    const Program program = with_context(pair_, pair_.after, alphabet_, difference.context, &listing);
    const Additions& added = difference.added;
    for (const State& state : added.states) result_.added_states.push_back(state_text(program, state));
    for (const Fault& fault : added.faults) {
      if (std::ranges::count(result_.added_faults, fault.question) > 0) continue;
      result_.added_faults.push_back(fault.question);
      show_fault(pair_.after, program, fault);
    }
    if (added.states.empty()) return;
    std::optional<Finding> finding =
        find(pair_.after, asking_for(program, added.states.front()), name_of(QuestionKind::Holds));
    if (!finding) return;
    result_.evidence.outcome = result_.added_states.front();
    result_.evidence.allowed = Verdict::Yes;
    result_.evidence.executions.push_back(std::move(finding->witness));
  }

  void show_fault(const Subject& subject, const Program& program, const Fault& fault) {
    const bool is_assertion = kind_of(fault.question) == QuestionKind::AssertFails;
    std::optional<Finding> finding =
        find(subject, is_assertion ? with_assertions_of(pair_, program, fault) : program, fault.question);
    if (!finding) return;
    set_verdict(result_.evidence.result, fault.question, Verdict::Yes);
    result_.evidence.result.findings.push_back(std::move(*finding));
  }

  /// The execution for a question that is known to have one.
  std::optional<Finding> find(const Subject& subject, const Program& program, const std::string& question) {
    Options options = options_;
    options.ask = {question};
    const Result result = checks::run_everywhere(program, *subject.model, options, engines_);
    const auto setting = [](auto& one) {
      return std::tie(one.file, one.test, one.model, one.undefined_flags, one.scheduler,
                      one.subgroup_scheduler, one.lockstep, one.independent_lanes, one.subgroup_sizes);
    };
    setting(result_.evidence.result) = setting(result);
    if (const Finding* const finding = finding_on(result, question)) return *finding;
    if (!result.has_unknown()) throw InternalError("a behaviour that was found could not be found again");
    note("an execution is not shown, since its search was cut short");
    return std::nullopt;
  }

  void note(const std::string& text) {
    if (std::ranges::count(result_.notes, text) == 0) result_.notes.push_back(text);
  }

  const Pair pair_;
  Options options_;
  Engines engines_;
  Alphabet alphabet_;
  Refinement result_;
};

}  // namespace

Refinement run(const Program& before, const cat::Model& before_model, const Program& after,
               const cat::Model& after_model, const RefineOptions& how, const Options& options) {
  if (how.context < 0 || how.context > most_accesses)
    throw Error(fmt::format("a context has from 0 to {} accesses", most_accesses));
  if (how.context > 0) {
    require_contexts(before, before_model);
    require_contexts(after, after_model);
  }
  return Refiner(pair_up(before, before_model, after, after_model), options).run(how.context);
}

}  // namespace fenceline::refine
