#include "check/context.hpp"

#include <algorithm>

#include "cat/reading.hpp"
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

cat::Audience audience_of(const Program& program) {
  using Kind = cat::Audience::Kind;
  const bool has_updates = std::ranges::any_of(program.bodies, [](const Body& body) {
    return std::ranges::any_of(
        body.code, [](const Instruction& at) { return std::holds_alternative<Update>(at.operation); });
  });
  return {program.traits.vocabulary, program.is_real() ? Kind::Program
                                     : has_updates     ? Kind::Test
                                                       : Kind::TestWithoutUpdates};
}

/// In herd7, what follows an `if` of C does not depend on its condition.
std::unique_ptr<Program> adapted_to(const cat::Model& model, const Program& program) {
  if (!model.is_herd7s || model.vocabulary != Vocabulary::C || !model.uses(Base::Control)) return nullptr;
  auto adapted = std::make_unique<Program>(program);
  adapted->traits.control_ends_at_join = true;
  return adapted;
}

}  // namespace

Context::Context(const Program& its_program, const cat::Model& its_model, const Options& its_options,
                 Engines& its_engines, std::optional<questions::Prefix> prefix, std::optional<Work> patience)
    : model(cat::reading_for(its_model, audience_of(its_program))),
      adapted(adapted_to(model, its_program)),
      program(adapted != nullptr ? *adapted : its_program),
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
