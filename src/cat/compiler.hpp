#pragma once

#include "cat/expander.hpp"

namespace fenceline::cat {

/// One way to read a model's text.
struct Dialect {
  enum class Updates : std::uint8_t {
    /// A read and a write, joined by `rmw`.
    Halves,
    /// The same, and no write comes between them.
    AtomicHalves,
    /// One event.
    Whole,
  };

  Vocabulary vocabulary = Vocabulary::C;
  bool is_herd7s = false;
  Updates updates = Updates::Halves;
};

/// A name that a check depends on, and that the vocabulary lacks.
struct Misfit {
  std::string name;
  Place place;
  /// How far expansion had come.
  std::size_t step = 0;
  Vocabulary vocabulary = Vocabulary::C;
  bool is_in_axiom = false;
};

/// A model with no derived properties yet. If there is a misfit, it has only its nodes and its checks.
struct Draft {
  Model model;
  std::optional<Misfit> misfit;
  /// It gets its coherence order from a `with`, as herd7 requires.
  bool generates_coherence = false;
  /// How often a `try` lacked a name.
  std::size_t misses = 0;
};

/// Runs a file's statements.
class Compiler {
 public:
  /// Throws `Error`.
  static Draft compile(Files& files, const Files::Parsed& root, const ModelOptions& options, Dialect dialect);

 private:
  Compiler(Draft& draft, Files& files, Dialect dialect);

  // compiler.cpp.
  Environment run_prelude();
  Environment with_whole_updates(Environment builtins);
  void finish(Environment environment, Environment prelude);
  void guard_against(const Expander::Unrolled& recursion);
  [[nodiscard]] std::optional<Expander::ForeignName> first_foreign_name(std::vector<NodeId> roots) const;
  [[nodiscard]] std::optional<NodeId> own_relation(std::string_view name, Environment environment,
                                                   Environment outer) const;
  NodeId between_halves(NodeId relation);
  void record_names(Environment environment);
  void record_uses();

  // statements.cpp.
  Environment run_file(const Files::Parsed& parsed, Environment environment);
  Environment run(const std::vector<Statement>& statements, Context context);
  Environment run(const Statement& statement, Context context);
  Environment run_block(const std::vector<Statement>& statements, Span span, Context context);
  Environment define_procedure(const Statement& statement, Context context);
  void call(const Statement& statement, Context context);
  Environment match(const Statement& statement, Context context);
  void for_all(const Statement& statement, Context context);
  void check(const Statement& statement, Context context);
  Environment include(const Statement& statement, Context context);

  // choices.cpp.
  Environment choose(const Statement& with, Context context);
  NodeId choose_order(const Statement& with, const Meaning& orders, Place place);
  bool is_coherence(const Statement& with, const Meaning& orders, Place place);
  NodeId choose_sources(const Statement& with, const Meaning& sources, Place place);
  /// Adds the axiom that the standard library's `function` gives nothing for these arguments.
  void forbid(const Statement& with, std::string_view function, std::vector<Meaning> arguments, Place place);

  Draft& draft_;
  Model& model_;
  Files& files_;
  Dialect dialect_;
  NodeBuilder nodes_;
  Expander expander_;
  /// The identities of the files that are being included, outermost first.
  std::vector<std::string> open_;
};

}  // namespace fenceline::cat
