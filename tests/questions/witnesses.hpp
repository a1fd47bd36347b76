#pragma once

#include <fenceline/fenceline.hpp>

#include <optional>
#include <string>
#include <vector>

#include "check/context.hpp"
#include "questions/inquiry.hpp"

namespace fenceline::questions {

/// A test under a model, with copies of the executions that its engine gives out.
struct Witnesses {
  Witnesses(const std::string& text, const std::string& model_name)
      : test(Test::parse(text)), model(Model::builtin(model_name)) {}

  /// Throws if there is none.
  Execution of(const Question& question) {
    std::optional<Execution> found;
    Inquiry inquiry(context.task);
    inquiry.ask(question, [&](const cat::Evaluator& witness) { found = witness.execution(); });
    context.engine->answer(inquiry);
    return found.value();
  }

  std::vector<Execution> all() {
    std::vector<Execution> found;
    context.engine->each_execution({}, [&](const Execution& execution) {
      found.push_back(execution);
      return true;
    });
    return found;
  }

  /// Whether the execution is a witness under this model, or under another of the same vocabulary.
  bool answers(const Question& question, const Execution& execution, const std::optional<Model>& other = {}) {
    cat::Evaluator evaluator(other.value_or(model).compiled(), context.deadline);
    evaluator.load(execution);
    return is_witness(question, test.program().condition, evaluator);
  }

  Test test;
  Model model;
  Options options{.scheduler = Scheduler::Fair,
                  .subgroup_scheduler = Scheduler::Fair,
                  .lockstep = false,
                  .subgroup_size = 32};
  Engines engines;
  checks::Context context{test.program(), model.compiled(), options, engines};
};

/// The index of one of a thread's events of some kind, counting from 0.
inline std::size_t nth_event(const Execution& execution, std::size_t thread, Execution::Event::Kind kind,
                             int nth = 0) {
  for (std::size_t id = execution.threads[thread].first_event; id < execution.threads[thread].end_event;
       ++id) {
    if (execution.events[id].kind == kind && nth-- == 0) return id;
  }
  throw std::out_of_range("the thread has no such event");
}

}  // namespace fenceline::questions
