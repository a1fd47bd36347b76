#include "check/blank_result.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fenceline/suggest.hpp>

namespace fenceline::checks {
namespace {

std::vector<std::string> asked_questions(const cat::Model& model, const Options& options,
                                         const Program& program) {
  const std::vector<std::string> flags = model.flag_names();
  const AskedOf subject = program.is_real() ? AskedOf::Program : AskedOf::LitmusTest;
  // A SPIR-V file may have a condition, in a comment.
  const bool has_condition = program.is_real() && program.condition.span != Span();
  std::vector<std::string> usual = default_questions(flags, subject);
  // The built-in models' races are those of C's plain accesses, and assembly has none.
  if (is_of_cpu(program.traits.vocabulary) && model.origin == cat::Origin::Library)
    std::erase(usual, name_of(QuestionKind::Race));
  if (has_condition) usual.push_back(name_of(QuestionKind::Holds));
  if (options.ask.empty()) return usual;
  const std::vector<std::string> known = known_questions(flags);
  std::vector<std::string> asked;
  for (const std::string& question : options.ask) {
    asked.push_back(cat::canonical_flag(question));
    if (std::ranges::count(known, asked.back()) == 0) {
      throw Error(fmt::format("'{}' is not a question, nor a flag of {}{}", question, model.name,
                              suggest(question, known)));
    }
    if (can_be_asked(kind_of(asked.back()), subject) || std::ranges::count(usual, asked.back()) > 0) continue;
    if (subject == AskedOf::Program) {
      throw Error(fmt::format("'{}' can be asked only of a litmus test: a program has {}", question,
                              fmt::join(usual, ", ")));
    }
    throw Error(
        fmt::format("'{}' can be asked only of a program: in a litmus test, memory errors count under {}",
                    question, name_of(QuestionKind::AssertFails)));
  }
  return asked;
}

std::vector<Query> undecided_queries(const Program& program) {
  std::vector<Query> queries;
  for (const Expectation& line : program.expectations) {
    queries.push_back({program.source->flat_text(line.span), program.source->line(line.span),
                       line.satisfiable, line.supported ? std::optional(Verdict::Unknown) : std::nullopt});
  }
  return queries;
}

}  // namespace

Result blank_result(const Context& context) {
  const Program& program = context.program;
  Result result{program.source->name(), program.name, context.model.name,
                program.source->flat_text(program.condition.span), program.condition.quantifier};
  // Old tests for herd7 have this word for `exists`.
  if (constexpr std::string_view old_word = "final"; result.condition.starts_with(old_word))
    result.condition.replace(0, old_word.size(), "exists");
  for (const Observable& observed : program.condition.observed) {
    if (observed.listed)
      result.variables.push_back(
          {observed.name, observed.thread.has_value(), !observed.type.is_signed, observed.is_pointer});
  }
  for (const cat::Check& flag : context.model.flags) {
    if (kind_of(flag.name) == QuestionKind::Race) result.name_of_race = flag.written_name;
    if (flag.is_undefined_unless && std::ranges::count(result.undefined_flags, flag.name) == 0)
      result.undefined_flags.push_back(flag.name);
  }
  result.is_khronos = program.traits.has_queries;
  result.is_program = program.is_real();
  result.notes = result.translation_notes = context.lowered.translation().notes;
  result.notes.insert(result.notes.end(), context.model.notes.begin(), context.model.notes.end());
  for (const std::string& question : asked_questions(context.model, context.options, program)) {
    mark_asked(result, question);
    if (kind_of(question) == QuestionKind::Queries) result.queries = undecided_queries(program);
  }
  return result;
}

}  // namespace fenceline::checks
