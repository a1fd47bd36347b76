// Asks `check` what a test can do, and compares the answers about two.

#include "refine/behaviours.hpp"

#include "check/hardware/everywhere.hpp"
#include "vocabulary/questions.hpp"

namespace fenceline::refine {
namespace {

bool has_loop_or_wait(const Program& program) {
  for (const Body& body : program.bodies) {
    for (std::size_t at = 0; at < body.code.size(); ++at) {
      const Operation& operation = body.code[at].operation;
      const auto* const jump = std::get_if<Jump>(&operation);
      if (jump != nullptr && jump->target <= at) return true;
      if (std::holds_alternative<Barrier>(operation) || std::holds_alternative<Wait>(operation)) return true;
    }
  }
  return false;
}

/// A value of `program` as BEFORE would hold it: an address by its name, and a number by its bits if only the
/// languages make it signed in one and unsigned in the other.
Value in_terms_of(const Program& before, const Program& program, const Observable& twin,
                  const Observable& own, Value value) {
  if (const Cell* const cell = value >= object_stride ? program.cell_at(value) : nullptr) {
    if (own.is_pointer || twin.is_pointer || own.type.bits == long_type.bits)
      return address_named(before, cell->name).value_or(address_named(program, cell->name) ? -value : value);
  }
  const bool is_same_word = before.language != program.language && twin.type.bits == own.type.bits;
  return is_same_word ? wrap(value, twin.type) : value;
}

class Asker {
 public:
  Asker(const Pair& pair, const Subject& subject, const Program& program, Options options, Engines& engines)
      : pair_(pair), subject_(subject), program_(program), options_(std::move(options)), engines_(engines) {}

  Behaviours run() {
    std::vector<std::string> undefined;
    for (const cat::Check& flag : subject_.model->flags) {
      if (flag.undefined) undefined.push_back(flag.name);
    }
    std::vector<std::string> questions = undefined;
    questions.insert(questions.end(), {states_, assert_fails_});
    const bool may_hang = has_loop_or_wait(program_);
    if (!may_hang) questions.push_back(hang_);

    Result result = ask(program_, questions, true);
    const auto is_raised = [&](const std::string& flag) { return verdict_on(result, flag) == Verdict::Yes; };
    if (result.has_violation() && std::ranges::none_of(undefined, is_raised))
      result = ask(program_, questions, false);
    if (const auto flag = std::ranges::find_if(undefined, is_raised); flag != undefined.end())
      return {.is_undefined = true, .faults = {{*flag}}, .notes = result.translation_notes};

    for (const std::string& flag : undefined) record({flag}, verdict_on(result, flag));
    all_.may_be_undefined = !all_.open.empty();
    record_states(result);
    record_assertions(result.assert_fails);
    note(result);
    if (may_hang) result = ask(program_, {hang_}, true);
    record({hang_}, result.hang);
    note(result);
    return std::move(all_);
  }

 private:
  Result ask(const Program& program, const std::vector<std::string>& questions, bool stops_at_a_fault) {
    options_.ask = questions;
    options_.survey_progress = false;
    checks::Replay first_fault;
    return checks::run_everywhere(program, *subject_.model, options_, engines_,
                                  stops_at_a_fault ? &first_fault : nullptr);
  }

  void note(const Result& result) {
    for (const std::string& text : result.notes) {
      if (std::ranges::count(all_.notes, text) == 0) all_.notes.push_back(text);
    }
  }

  void record(Fault fault, std::optional<Verdict> verdict) {
    if (verdict != Verdict::No) (verdict == Verdict::Yes ? all_.faults : all_.open).insert(std::move(fault));
  }

  void record_assertions(std::optional<Verdict> any) {
    std::vector<std::string> groups = pair_.shared_assertions;
    groups.emplace_back();
    for (const std::string& group : groups) {
      const Fault fault{assert_fails_, group};
      const bool must_ask = any == Verdict::Yes && groups.size() > 1;
      record(fault, must_ask
                        ? ask(with_assertions_of(pair_, program_, fault), {assert_fails_}, true).assert_fails
                        : any);
    }
  }

  void record_states(const Result& result) {
    struct Column {
      std::size_t index = 0;
      const Observable* own = nullptr;
      const Observable* twin = nullptr;
    };
    const Program& before = pair_.before.program;
    std::vector<Column> columns;
    for (const Observable& own : program_.condition.observed) {
      if (!own.listed) continue;
      const auto name = std::ranges::find(pair_.observed, own.name);
      if (name == pair_.observed.end()) {
        columns.push_back({columns.size(), &own, &own});
      } else {
        columns.push_back({static_cast<std::size_t>(name - pair_.observed.begin()), &own,
                           &*std::ranges::find(before.condition.observed, own.name, &Observable::name)});
      }
    }
    for (const State& state : result.states) {
      State shared(state.size());
      for (std::size_t i = 0; i < state.size(); ++i)
        shared[columns[i].index] = in_terms_of(before, program_, *columns[i].twin, *columns[i].own, state[i]);
      all_.states.emplace(std::move(shared), state);
    }
    all_.has_all_states = result.states_complete;
  }

  const Pair& pair_;
  const Subject& subject_;
  const Program& program_;
  Options options_;
  Engines& engines_;
  const std::string states_ = name_of(QuestionKind::States);
  const std::string assert_fails_ = name_of(QuestionKind::AssertFails);
  const std::string hang_ = name_of(QuestionKind::Hang);
  Behaviours all_;
};

}  // namespace

Behaviours behaviours_of(const Pair& pair, const Subject& subject, const Program& program, Options options,
                         Engines& engines) {
  return Asker(pair, subject, program, std::move(options), engines).run();
}

bool is_within(const Behaviours& after, const Behaviours& before) {
  if (before.is_undefined) return true;
  return after.has_all_states && std::ranges::includes(before.faults, after.faults) &&
         std::ranges::includes(before.faults, after.open) &&
         std::ranges::all_of(after.states,
                             [&](const auto& one) { return before.states.contains(one.first); });
}

bool are_same(const Behaviours& first, const Behaviours& second) {
  return first.is_decided() && second.is_decided() && is_within(first, second) && is_within(second, first);
}

Additions additions(const Behaviours& after, const Behaviours& before) {
  Additions added;
  if (before.is_undefined || before.may_be_undefined) return added;
  for (const Fault& fault : after.faults) {
    if (!before.faults.contains(fault) && !before.open.contains(fault)) added.faults.push_back(fault);
  }
  for (const auto& [shared, own] : after.states) {
    if (before.has_all_states && !before.states.contains(shared)) added.states.push_back(own);
  }
  return added;
}

Program with_assertions_of(const Pair& pair, Program program, const Fault& fault) {
  for (Body& body : program.bodies) {
    for (Instruction& instruction : body.code) {
      auto* const assertion = std::get_if<Assert>(&instruction.operation);
      if (assertion == nullptr || assertion->kind == FailureKind::Unsupported) continue;
      std::string group = program.source->flat_text(instruction.origin.span);
      if (assertion->kind != FailureKind::User || std::ranges::count(pair.shared_assertions, group) == 0)
        group.clear();
      if (group != fault.assertion) assertion->condition = Expr::constant(1);
    }
  }
  return program;
}

}  // namespace fenceline::refine
