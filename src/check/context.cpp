#include "check/context.hpp"

#include "questions/inquiry.hpp"

namespace fenceline::checks {
namespace {

const Options& validated(const Options& options) {
  if (options.bound && *options.bound < 1) throw Error("the loop bound must be at least 1");
  if (options.part && (options.part->index < 1 || options.part->index > options.part->count))
    throw Error("a part must be from 1 to the number of parts");
  if (options.part && options.sample)
    throw Error("--part and --sample do not go together: give each share its own --seed");
  if ((options.part || options.sample) && (options.engine == Engine::Z3 || options.engine == Engine::Direct))
    throw Error("--part and --sample need --engine explore or auto");
  return options;
}

}  // namespace

Context::Context(const Program& its_program, const cat::Model& its_model, const Options& its_options,
                 Engines& its_engines, std::optional<questions::Prefix> prefix, std::optional<Work> patience)
    : program(its_program),
      model(its_model),
      options(validated(its_options)),
      engines(its_engines),
      deadline(options),
      lowered(program, model.vocabulary, options.subgroup_size.value(), deadline),
      task{lowered, model, options, deadline, std::move(prefix), patience},
      engine(engines.pick(task)) {}

Verdict Context::ask(questions::Question question) const {
  questions::Inquiry inquiry(task);
  const questions::Asked& asked = inquiry.ask(std::move(question));
  engine->answer(inquiry);
  return asked.verdict();
}

}  // namespace fenceline::checks
