#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "cat/expander.hpp"
#include "support/limits.hpp"

namespace fenceline::cat {
namespace {

namespace fs = std::filesystem;
using Type = Meaning::Type;

/// What herd7 needs in order to have `co`, or includes by itself.
constexpr auto implied_files =
    std::to_array<std::string_view>({"cos.cat", "cos-opt.cat", "cos-no-opt.cat", "stdlib.cat"});

/// Runs a file's statements.
class Compiler {
 public:
  explicit Compiler(Model& model) : model_(model), nodes_(model), expander_(model, nodes_) {}

  void compile() {
    const Source& prelude = *sources_.emplace_back(library_source("prelude.cat"));
    Environment environment = run_file(prelude, expander_.builtins());
    open_.push_back(identity(*model_.source));
    const File& file = files_.emplace_back(parse_file(*model_.source));
    model_.title = file.title;
    environment = run(file.statements, {model_.source.get(), environment});
    model_.vocabulary = static_cast<Vocabulary>(std::countr_zero(expander_.vocabularies()));
    record_names(environment);
    model_.ordered_chain = nodes_.make(Node::Kind::Closure, model_.names.at("ordered"));
    const auto hb = model_.names.find("hb");
    model_.happens_before = hb != model_.names.end() ? hb->second : model_.node_of(Base::ProgramOrder);
    if (const auto culprit = nodes_.sort()) throw expander_.not_monotone(*culprit);
    record_uses();
  }

 private:
  static std::shared_ptr<const Source> library_source(const std::string& name) {
    const auto text = library_file(name);
    return text ? std::make_shared<const Source>(name, std::string(*text)) : nullptr;
  }

  /// A built-in file is known by its text, so that a user's file of the same name does not stand in for it.
  static bool is_builtin(const Source& source) { return library_file(source.name()) == source.text(); }
  static std::string identity(const Source& source) {
    std::error_code ignored;
    return is_builtin(source) ? source.name()
                              : fs::weakly_canonical(fs::absolute(source.name()), ignored).string();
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
    std::vector<NodeId> roots = {model_.ordered_chain};
    for (const auto* checks : {&model_.axioms, &model_.flags}) {
      for (const Check& check : *checks) roots.push_back(check.node);
    }
    const std::vector<bool> reached = model_.reachable(std::move(roots));
    for (std::size_t base = 0; base < base_count; ++base) model_.used[base] = reached[model_.bases[base]];
  }

  Environment run_file(const Source& source, Environment environment) {
    return run(files_.emplace_back(parse_file(source)).statements, {&source, environment});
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
    for (const char* question :
         {"states", "holds", "assert_fails", "hang", "deadlock_prone", "executions", "queries"}) {
      if (!is_axiom && name == question)
        throw source.error(statement.span,
                           fmt::format("'{}' is a question already: give the flag another name", name));
    }
    const bool undefined = unless || name == "race";
    (is_axiom ? model_.axioms : model_.flags)
        .push_back({name, node, statement.negated == unless, undefined, source.name(), line,
                    source.flat_text(statement.span)});
  }

  [[nodiscard]] std::shared_ptr<const Source> find(const std::string& name, const Source& includer) const {
    if (is_builtin(includer)) return library_source(name);
    std::vector<fs::path> folders = {fs::path(includer.name()).parent_path()};
    folders.insert(folders.end(), model_.options.include_folders.begin(),
                   model_.options.include_folders.end());
    for (const fs::path& folder : folders) {
      std::error_code ignored;
      if (fs::is_regular_file(folder / name, ignored))
        return std::make_shared<const Source>(Source::read(folder / name));
    }
    return library_source(name);
  }

  Environment include(const Statement& statement, Expander::Context context) {
    if (std::ranges::count(implied_files, statement.name) > 0) return context.environment;
    const auto fail = [&](const std::string& message) {
      return context.source->error(statement.span, message);
    };
    const auto source = sources_.emplace_back(find(statement.name, *context.source));
    if (!source) throw fail(fmt::format("cannot find '{}': give its folder with -I", statement.name));
    if (std::ranges::count(open_, identity(*source)) > 0) {
      throw fail(fmt::format("cyclic include: '{}' is already being included", statement.name));
    }
    if (open_.size() > limits::include_depth) {
      throw fail(fmt::format("includes are nested deeper than the limit of {}", limits::include_depth));
    }
    open_.push_back(identity(*source));
    const Environment result = run_file(*source, context.environment);
    open_.pop_back();
    return result;
  }

  Model& model_;
  NodeBuilder nodes_;
  Expander expander_;
  std::vector<std::shared_ptr<const Source>> sources_;
  std::deque<File> files_;
  std::vector<std::string> open_;
};

}  // namespace

Model compile(std::shared_ptr<const Source> source, const ModelOptions& options) {
  Model model;
  model.name = source->name();
  model.source = std::move(source);
  model.options = options;
  Compiler(model).compile();
  return model;
}

}  // namespace fenceline::cat
