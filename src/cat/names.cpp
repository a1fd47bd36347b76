// A name is the model's own, the prelude's or the vocabulary's. Failing those, it is looked for in the
// standard library, whose definitions are expanded only if a model uses them.

#include <fmt/format.h>
#include <fenceline/suggest.hpp>

#include <algorithm>

#include "cat/expander.hpp"

namespace fenceline::cat {
namespace {

/// By vocabulary: the other names that herd7 and Dartagnan have for its events.
constexpr auto files_of_names =
    std::to_array<std::string_view>({"names-c.cat", "", "", "names-x86.cat", "names-arm.cat",
                                     "names-riscv.cat", "names-power.cat", "names-linux.cat"});

/// Names of herd7's, with a blank on each side, and what they belong to.
struct Omission {
  std::string_view what;
  std::string_view names;
};
constexpr auto omissions = std::to_array<Omission>({
    {"page tables",
     " PTE PTEV PTEINV PTEAF0 PTEAF1 PTEDB0 PTEDB1 PTEMemAttr TTD TTDV TTDINV TTDAF0 TTDAF1 TTDDB0 TTDDB1 "
     "TLBI TLBIIS"
     " Imp TLBInXS INV MMU Translation AccessFlag Permission TLBUncacheable HU AF DB PA tr-ib inv-domain "
     "inv-field"
     " alias same-low-order-bits same-oa oa-changes at-least-one-writable "},
    {"instruction fetch and caches",
     " Instr Within-CMODX-List Restricted-CMODX IC DC IC.IALLUIS IC.IALLU IC.IVAU DC.CVAU DC.CIVAC ClFlush"
     " ClFlushOpt "},
    {"accesses of mixed sizes", " aligned sca sca-class classes lift delift deliftinter "},
    {"exceptions and memory tags", " EXC-ENTRY EXC-RET FAULT-RD FAULT-WR TagCheck Tag T "},
    {"the events of registers and branches",
     " Rreg Wreg rf-reg iico_data iico_ctrl iico_order DATA NDATA B BCC PRED PoD BR same-instance same-instr"
     " same-static depend success tst control equiv-spec bisimulation partial_po "},
    {"the scopes and labels of LISA tests", " tag2scope tag2level tag2fenced fromto loc2events "},
});

void add_defined_names(const std::vector<Statement>& statements, std::vector<std::string>& names) {
  for (const Statement& statement : statements) {
    for (const Binding& binding : statement.expression.bindings) names.push_back(binding.name);
    if (statement.kind == Statement::Kind::Procedure) names.push_back(statement.name);
    if (statement.kind == Statement::Kind::If) add_defined_names(statement.body, names);
  }
}

/// Those that a model in `vocabulary` sees, the most specific first.
std::vector<const Files::Parsed*> libraries(Files& files, Vocabulary vocabulary) {
  std::vector<const Files::Parsed*> found = {
      files.builtin(std::string(files_of_names[static_cast<std::size_t>(vocabulary)])),
      files.builtin("stdlib.cat")};
  std::erase(found, nullptr);
  return found;
}

}  // namespace

Expander::Expander(Model& model, NodeBuilder& nodes, Files& files, std::vector<std::string> facts)
    : model_(model), nodes_(nodes), files_(files), facts_(std::move(facts)), events_(nodes.tag(Tag::Any)) {
  // The model's own vocabulary comes last, so that its meaning of a name hides another's.
  std::vector<BuiltinName> names(builtin_names().begin(), builtin_names().end());
  std::stable_partition(names.begin(), names.end(), [&](const BuiltinName& name) {
    return (name.vocabularies & bit_of(model.vocabulary)) == 0;
  });
  for (const BuiltinName& builtin : names) {
    const Tag* const tag = std::get_if<Tag>(&builtin.meaning);
    const Meaning meaning =
        tag != nullptr ? Meaning{Meaning::Type::Set, nodes.tag(*tag)}
                       : Meaning{Meaning::Type::Relation, model.node_of(std::get<Base>(builtin.meaning))};
    builtins_ =
        &definitions_.emplace_back(Definition{builtin.name, meaning, builtins_, builtin.vocabularies});
  }
  define_primitives();
  tuple({});
}

void Expander::end_prelude(Environment prelude) {
  prelude_ = prelude;
  steps_ = 0;
  misses_ = 0;
  nodes_of_prelude_ = model_.nodes.size();
}

Environment Expander::define(std::string_view name, const Meaning& meaning, Environment outer) {
  if (name == wildcard && prelude_ != nullptr) return outer;
  return &definitions_.emplace_back(Definition{name, meaning, outer});
}

Environment Expander::find(std::string_view name, Environment environment) {
  auto& [searched, found] = last_lookup_[name];
  Environment entry = environment;
  while (entry != nullptr && entry != searched && entry->name != name) entry = entry->outer;
  if (entry != searched) found = entry;
  searched = environment;
  return found;
}

Meaning Expander::lookup(std::string_view name, Span span, Context context) {
  const Environment found = find(name, context.environment);
  if (found != nullptr && (found->vocabularies & bit_of(model_.vocabulary)) != 0) return found->meaning;
  if (const std::optional<Meaning> meaning = from_library(name)) return *meaning;
  if (attempts_ > 0) throw UnknownName{};
  if (found == nullptr && !is_in_another_library(name)) throw unknown(name, span, context);
  return {found != nullptr ? found->meaning.type : Meaning::Type::Either,
          use_foreign(name, {context.source, span})};
}

NodeId Expander::use_foreign(std::string_view name, Place place) {
  return foreign_names_.emplace_back(ForeignName{nodes_.placeholder(), place, name, steps_}).placeholder;
}

const Statement* Expander::library_definition(const std::vector<Statement>& statements,
                                              std::string_view name) {
  for (const Statement& statement : statements) {
    const std::vector<Binding>& bindings = statement.expression.bindings;
    if (statement.name == name || std::ranges::count(bindings, name, &Binding::name) > 0) return &statement;
    if (statement.kind != Statement::Kind::If) continue;
    const auto& arm = test_variant(statement.expression) ? statement.body : statement.otherwise;
    if (const Statement* const found = library_definition(arm, name)) return found;
  }
  return nullptr;
}

std::optional<Meaning> Expander::from_library(std::string_view name) {
  if (prelude_ == nullptr) return std::nullopt;
  if (const auto known = from_library_.find(name); known != from_library_.end()) return known->second;
  for (const Files::Parsed* const library : libraries(files_, model_.vocabulary)) {
    const Statement* const statement = library_definition(library->file.statements, name);
    if (statement == nullptr) continue;
    const Context context{library->source.get(), prelude_};
    const Meaning meaning = statement->kind == Statement::Kind::Procedure
                                ? Meaning{.type = Meaning::Type::Procedure,
                                          .procedure = statement,
                                          .source = context.source,
                                          .environment = prelude_}
                                : find(name, bind(statement->expression, context))->meaning;
    return from_library_[name] = meaning;
  }
  return std::nullopt;
}

bool Expander::is_in_another_library(std::string_view name) {
  if (library_names_.empty()) {
    for (const Vocabulary vocabulary : vocabularies) {
      for (const Files::Parsed* const library : libraries(files_, vocabulary))
        add_defined_names(library->file.statements, library_names_);
    }
    std::ranges::sort(library_names_);
  }
  return std::binary_search(library_names_.begin(), library_names_.end(), name);
}

Error Expander::unknown(std::string_view name, Span span, Context context) {
  for (const Omission& omission : omissions) {
    if (omission.names.find(fmt::format(" {} ", name)) != std::string_view::npos)
      return context.source->error(
          span, fmt::format("'{}' is not supported: fenceline leaves out {}", name, omission.what));
  }
  std::vector<std::string> known;
  for (Environment entry = context.environment; entry != nullptr; entry = entry->outer)
    known.emplace_back(entry->name);
  for (const Files::Parsed* const library : libraries(files_, model_.vocabulary))
    add_defined_names(library->file.statements, known);
  return context.source->error(span, fmt::format("unknown name '{}'{}", name, suggest(name, known)));
}

}  // namespace fenceline::cat
