#include <fmt/format.h>

#include <algorithm>

#include "cat/compiler.hpp"
#include "support/limits.hpp"
#include "vocabulary/questions.hpp"

namespace fenceline::cat {
namespace {

std::string name_of_check(const Statement& check, int line) {
  if (!check.name.empty())
    return check.role == Statement::Role::Axiom ? check.name : canonical_flag(check.name);
  if (check.role == Statement::Role::Axiom) return fmt::format("the axiom on line {}", line);
  return check.role == Statement::Role::Assertion ? fmt::format("assertion-on-line-{}", line) : "undefined";
}

}  // namespace

Environment Compiler::run_file(const Files::Parsed& parsed, Environment environment) {
  return run(parsed.file.statements, {parsed.source.get(), environment});
}

Environment Compiler::run(const std::vector<Statement>& statements, Context context) {
  for (const Statement& statement : statements) {
    expander_.step({context.source, statement.span});
    context.environment = run(statement, context);
  }
  return context.environment;
}

Environment Compiler::run_block(const std::vector<Statement>& statements, Span span, Context context) {
  const Expander::Call nested(expander_, {context.source, span});
  return run(statements, context);
}

Environment Compiler::run(const Statement& statement, Context context) {
  switch (statement.kind) {
    case Statement::Kind::Let:
      return expander_.bind(statement.expression, context);
    case Statement::Kind::Include:
      return include(statement, context);
    case Statement::Kind::If:
      return run_block(expander_.test_variant(statement.expression) ? statement.body : statement.otherwise,
                       statement.span, context);
    case Statement::Kind::Match:
      return match(statement, context);
    case Statement::Kind::Procedure:
      return define_procedure(statement, context);
    case Statement::Kind::With:
      return choose(statement, context);
    case Statement::Kind::Enum:
      for (const Expression& tag : statement.expression.operands) expander_.declare_tag(tag.name);
      return expander_.define(statement.name, expander_.expand(statement.expression, context),
                              context.environment);
    case Statement::Kind::Instructions:
      // The front ends know which tags an event can have, so only the form is checked.
      expander_.expand(statement.expression, context);
      break;
    case Statement::Kind::Forall:
      for_all(statement, context);
      break;
    case Statement::Kind::Call:
      call(statement, context);
      break;
    case Statement::Kind::Check:
      check(statement, context);
      break;
  }
  return context.environment;
}

Environment Compiler::define_procedure(const Statement& statement, Context context) {
  return expander_.define(statement.name,
                          {.type = Meaning::Type::Procedure,
                           .procedure = &statement,
                           .source = context.source,
                           .environment = context.environment},
                          context.environment);
}

void Compiler::call(const Statement& statement, Context context) {
  const Place place{context.source, statement.span};
  const Meaning callee = expander_.lookup(statement.name, statement.span, context);
  if (callee.type != Meaning::Type::Procedure)
    throw place.error(fmt::format("'{}' is not a procedure", statement.name));
  const Statement& procedure = *callee.procedure;
  const Environment seen = procedure.is_recursive
                               ? expander_.define(procedure.name, callee, callee.environment)
                               : callee.environment;
  const Meaning argument = expander_.expand(statement.expression, context);
  const Expander::Call nested(expander_, place);
  run(procedure.body,
      {callee.source, expander_.bind_names(procedure.expression.parameters, argument, seen, place)});
}

Environment Compiler::match(const Statement& statement, Context context) {
  std::vector<std::string> patterns;
  for (const Statement& arm : statement.body) patterns.push_back(arm.name);
  const Place place{context.source, statement.expression.span};
  expander_.step(place, patterns.size());
  const std::size_t arm = Expander::arm_for(expander_.expand(statement.expression, context), patterns, place);
  return run_block(statement.body[arm].body, statement.span, context);
}

void Compiler::for_all(const Statement& statement, Context context) {
  const Place place{context.source, statement.expression.span};
  for (const Meaning& element : expander_.elements(expander_.expand(statement.expression, context), place)) {
    expander_.step(place);
    run_block(statement.body, statement.span,
              {context.source, expander_.define(statement.name, element, context.environment)});
  }
}

void Compiler::check(const Statement& statement, Context context) {
  const bool emptiness = statement.test == Statement::Test::Empty;
  const Meaning value = expander_.expand(statement.expression, context);
  // A set of values that is no `{}` has members.
  const bool has_values = emptiness && value.type == Meaning::Type::Collection;
  if (!has_values) {
    unify(emptiness ? Meaning::Type::Either : Meaning::Type::Relation, value.type,
          {context.source, statement.expression.span});
  }
  NodeId node = has_values ? nodes_.tag(Tag::Any) : value.node;
  if (statement.test == Statement::Test::Acyclic) node = nodes_.make(Node::Kind::Closure, node);
  if (!emptiness) node = nodes_.make(Node::Kind::Intersection, node, nodes_.tag(Tag::Any));

  const Source& source = *context.source;
  // Each check keeps a copy of its text.
  expander_.step({&source, statement.span}, (statement.span.end - statement.span.begin) / 1000);
  const bool is_axiom = statement.role == Statement::Role::Axiom;
  const bool unless = statement.role == Statement::Role::UndefinedUnless;
  const bool is_raised_by_failure = unless || statement.role == Statement::Role::Assertion;
  const int line = source.line(statement.span);
  const std::string name = name_of_check(statement, line);
  if (!is_axiom && !is_flag(kind_of(name)))
    throw source.error(statement.span,
                       fmt::format("'{}' is a question already: give the flag another name", name));
  const bool undefined = unless || kind_of(name) == QuestionKind::Race;
  (is_axiom ? model_.axioms : model_.flags)
      .push_back({name, node, statement.negated == is_raised_by_failure, undefined, unless, source.name(),
                  line, source.flat_text(statement.span), statement.name});
}

Environment Compiler::include(const Statement& statement, Context context) {
  if (statement.name == "stdlib.cat") return context.environment;
  const Place place{context.source, statement.span};
  const Files::Parsed* const file = files_.included(statement.name, *context.source);
  if (file == nullptr)
    throw place.error(fmt::format("cannot find '{}': give its folder with -I", statement.name));
  if (std::ranges::count(open_, file->identity) > 0)
    throw place.error(fmt::format("cyclic include: '{}' is already being included", statement.name));
  if (open_.size() > limits::include_depth)
    throw place.error(fmt::format("includes are nested deeper than the limit of {}", limits::include_depth));
  open_.push_back(file->identity);
  const Environment result = run_file(*file, context.environment);
  open_.pop_back();
  return result;
}

}  // namespace fenceline::cat
