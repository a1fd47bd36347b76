#include <fmt/format.h>

#include <algorithm>

#include "cat/expander.hpp"
#include "cat/files.hpp"
#include "support/limits.hpp"
#include "vocabulary/questions.hpp"

namespace fenceline::cat {
namespace {

using Type = Meaning::Type;

/// What herd7 needs in order to have `co`, or includes by itself.
constexpr auto implied_files =
    std::to_array<std::string_view>({"cos.cat", "cos-opt.cat", "cos-no-opt.cat", "stdlib.cat"});

/// A name that a check depends on, and that the vocabulary lacks.
struct Misfit {
  Expander::ForeignName name;
  Vocabulary vocabulary;
  bool is_in_axiom = false;
};

/// Runs a file's statements, in the vocabulary that the model is given.
class Compiler {
 public:
  Compiler(Model& model, Files& files)
      : model_(model), files_(files), nodes_(model), expander_(model, nodes_) {}

  /// The model is of no use if there is a misfit.
  std::optional<Misfit> compile(const Files::Parsed& root) {
    const Environment prelude = run_file(*files_.builtin("prelude.cat"), expander_.builtins());
    open_.push_back(root.identity);
    const Environment environment = run_file(root, prelude);
    const auto in_axiom = first_foreign_name(nodes_of(model_.axioms));
    const auto in_flag = first_foreign_name(nodes_of(model_.flags));
    if (in_axiom || in_flag)
      return Misfit{in_axiom ? *in_axiom : *in_flag, model_.vocabulary, in_axiom.has_value()};

    record_names(environment);
    const auto ordered = own_relation("ordered", environment, prelude);
    const auto happens_before = own_relation("hb", environment, prelude);
    model_.properties.has_ordered = ordered.has_value();
    model_.properties.has_happens_before = happens_before.has_value();
    const NodeId least_ordered = own_relation("ordered", prelude, nullptr).value();
    model_.ordered_chain = nodes_.make(Node::Kind::Closure, ordered.value_or(least_ordered));
    model_.happens_before = happens_before.value_or(model_.node_of(Base::ProgramOrder));
    if (const auto culprit = nodes_.sort()) throw expander_.not_monotone(*culprit);
    record_uses();
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<Expander::ForeignName> first_foreign_name(std::vector<NodeId> roots) const {
    if (expander_.foreign_names().empty()) return std::nullopt;
    const std::vector<bool> reached = model_.reachable(std::move(roots));
    for (const Expander::ForeignName& name : expander_.foreign_names()) {
      if (reached[name.placeholder]) return name;
    }
    return std::nullopt;
  }

  /// The relation that is defined as `name` in `environment`, and not already in `outer`.
  [[nodiscard]] std::optional<NodeId> own_relation(std::string_view name, Environment environment,
                                                   Environment outer) const {
    Environment entry = environment;
    while (entry != outer && entry->name != name) entry = entry->outer;
    const bool is_relation =
        entry != outer && (entry->meaning.type == Type::Relation || entry->meaning.type == Type::Either);
    if (!is_relation || first_foreign_name({entry->meaning.node})) return std::nullopt;
    return entry->meaning.node;
  }

  void record_names(Environment environment) {
    for (Environment entry = environment; entry != nullptr; entry = entry->outer) {
      if (entry->meaning.type > Type::Relation || (entry->vocabularies & bit_of(model_.vocabulary)) == 0)
        continue;
      model_.names.emplace(entry->name, entry->meaning.node);
      // A base relation keeps the vocabulary's name, which comes last here; others take the model's own.
      Node& node = model_.nodes[entry->meaning.node];
      if (node.name.empty() || !node.has_left()) node.name = entry->name;
    }
  }

  void record_uses() {
    std::vector<NodeId> roots = {model_.ordered_chain, model_.happens_before};
    for (const auto* checks : {&model_.axioms, &model_.flags}) {
      for (const Check& check : *checks) roots.push_back(check.node);
    }
    const std::vector<bool> reached = model_.reachable(std::move(roots));
    for (std::size_t base = 0; base < base_count; ++base) model_.used[base] = reached[model_.bases[base]];
  }

  Environment run_file(const Files::Parsed& parsed, Environment environment) {
    return run(parsed.file.statements, {parsed.source.get(), environment});
  }

  Environment run(const std::vector<Statement>& statements, Expander::Context context) {
    for (const Statement& statement : statements) {
      expander_.step(statement.span, *context.source);
      context.environment = run(statement, context);
    }
    return context.environment;
  }

  Environment run(const Statement& statement, Expander::Context context) {
    switch (statement.kind) {
      case Statement::Kind::Let:
        return expander_.bind(statement.expression, context);
      case Statement::Kind::Include:
        return include(statement, context);
      case Statement::Kind::If: {
        const Expander::Call nested(expander_, statement.span, *context.source);
        return run(expander_.test_variant(statement.expression) ? statement.body : statement.otherwise,
                   context);
      }
      case Statement::Kind::Procedure:
        return expander_.define(statement.name,
                                {.type = Type::Procedure,
                                 .procedure = &statement,
                                 .source = context.source,
                                 .environment = context.environment},
                                context.environment);
      case Statement::Kind::Call:
        call(statement, context);
        break;
      case Statement::Kind::Check:
        check(statement, context);
        break;
    }
    return context.environment;
  }

  void call(const Statement& statement, Expander::Context context) {
    const Meaning callee = expander_.lookup(statement.name, statement.span, context);
    if (callee.type != Type::Procedure) {
      throw context.source->error(statement.span, fmt::format("'{}' is not a procedure", statement.name));
    }
    const Expander::Call nested(expander_, statement.span, *context.source);
    run(callee.procedure->body,
        expander_.enter(callee, callee.procedure->expression.parameters,
                        expander_.expand(statement.expression, context), statement.span, *context.source));
  }

  void check(const Statement& statement, Expander::Context context) {
    const bool emptiness = statement.test == Statement::Test::Empty;
    NodeId node =
        expander_.expand_as(emptiness ? Type::Either : Type::Relation, statement.expression, context);
    if (statement.test == Statement::Test::Acyclic) node = nodes_.make(Node::Kind::Closure, node);
    if (!emptiness) node = nodes_.make(Node::Kind::Intersection, node, nodes_.tag(Tag::Any));

    const Source& source = *context.source;
    const bool is_axiom = statement.role == Statement::Role::Axiom;
    const bool unless = statement.role == Statement::Role::UndefinedUnless;
    const int line = source.line(statement.span);
    std::string name = is_axiom ? statement.name : canonical_flag(statement.name);
    if (name.empty()) name = fmt::format("the axiom on line {}", line);
    if (!is_axiom && !is_flag(kind_of(name)))
      throw source.error(statement.span,
                         fmt::format("'{}' is a question already: give the flag another name", name));
    const bool undefined = unless || kind_of(name) == QuestionKind::Race;
    (is_axiom ? model_.axioms : model_.flags)
        .push_back({name, node, statement.negated == unless, undefined, unless, source.name(), line,
                    source.flat_text(statement.span)});
  }

  Environment include(const Statement& statement, Expander::Context context) {
    if (std::ranges::count(implied_files, statement.name) > 0) return context.environment;
    const auto fail = [&](const std::string& message) {
      return context.source->error(statement.span, message);
    };
    const Files::Parsed* const file = files_.included(statement.name, *context.source);
    if (file == nullptr) throw fail(fmt::format("cannot find '{}': give its folder with -I", statement.name));
    if (std::ranges::count(open_, file->identity) > 0) {
      throw fail(fmt::format("cyclic include: '{}' is already being included", statement.name));
    }
    if (open_.size() > limits::include_depth) {
      throw fail(fmt::format("includes are nested deeper than the limit of {}", limits::include_depth));
    }
    open_.push_back(file->identity);
    const Environment result = run_file(*file, context.environment);
    open_.pop_back();
    return result;
  }

  Model& model_;
  Files& files_;
  NodeBuilder nodes_;
  Expander expander_;
  std::vector<std::string> open_;
};

Error refusal(const Misfit& misfit, bool is_declared) {
  const Source& source = *misfit.name.source;
  return source.error(misfit.name.span,
                      fmt::format("'{}' is not in the {} vocabulary, which {}", source.text(misfit.name.span),
                                  name_of(misfit.vocabulary),
                                  is_declared ? "the model declares" : "the names before it belong to"));
}

}  // namespace

Model compile(const std::shared_ptr<const Source>& source, const ModelOptions& options, Origin origin) {
  Files files(options);
  const Files::Parsed& root = files.add(source, origin);
  const Declarations& declared = files.declarations();
  // The misfit that came latest is the likeliest to be the mistake.
  std::optional<Misfit> latest;
  bool axioms_fit_c = true;
  for (const Vocabulary vocabulary : vocabularies) {
    const auto is_ruled_out = [&] { return declared.vocabulary.value_or(vocabulary) != vocabulary; };
    if (is_ruled_out()) continue;
    Model model{.name = source->name(), .title = root.file.title, .vocabulary = vocabulary};
    model.source = source;
    model.origin = origin;
    model.options = options;
    const std::optional<Misfit> misfit = Compiler(model, files).compile(root);
    // An included file may have declared another.
    if (is_ruled_out()) continue;
    if (misfit) {
      if (vocabulary == Vocabulary::C) axioms_fit_c = !misfit->is_in_axiom;
      if (!latest || misfit->name.step > latest->name.step) latest = misfit;
      continue;
    }
    // PTX's own axioms say which writes are ordered. A flag that uses its names changes no execution.
    const bool is_ptx = vocabulary == Vocabulary::Ptx && (declared.vocabulary || !axioms_fit_c);
    model.properties.total_coherence = declared.total_coherence.value_or(!is_ptx);
    model.properties = derive_properties(model);
    model.files = files.paths();
    return model;
  }
  throw refusal(latest.value(), declared.vocabulary.has_value());
}

}  // namespace fenceline::cat
