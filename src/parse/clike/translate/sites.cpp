#include "parse/clike/translate/sites.hpp"

#include "parse/clike/translate/places.hpp"

namespace fenceline::parse::clike {
namespace {

std::uint32_t add_declared_mode(Context& context, DeclaredMode mode) {
  std::vector<DeclaredMode>& all = context.program.sites.declared_modes;
  all.push_back(std::move(mode));
  return static_cast<std::uint32_t>(all.size() - 1);
}

const Type* with_declared_mode(Context& context, Type type, DeclaredMode mode) {
  type.declared = add_declared_mode(context, std::move(mode));
  return context.types.add(type);
}

bool never_falls_through(const Statement& statement) {
  using enum Statement::Kind;
  return statement.kind == Return || statement.kind == Break || statement.kind == Continue ||
         statement.kind == Goto;
}

}  // namespace

void note_operation(Context& context, OperationSite site) {
  if (context.unit->threads.empty() || !context.operation_sites.insert(site.whole).second) return;
  context.program.sites.operations.push_back(std::move(site));
}

void note_statement(Context& context, Span span, bool in_block) {
  if (context.unit->threads.empty()) return;
  std::vector<StatementSite>& sites = context.program.sites.statements;
  const auto [known, is_new] = context.statement_sites.emplace(span, sites.size());
  if (is_new) sites.push_back({span, in_block});
  // The statements of one macro share a site. If one of them is in a block, braces could capture it.
  if (in_block) sites[known->second].in_block = true;
}

void note_declaration(Context& context, const Specifiers& specifiers, const Name& name, const Type& type) {
  if (!context.declaration_sites.insert(name.span).second) return;
  const Type* element = &type;
  while (element->is(Type::Kind::Array)) element = element->element;
  DeclarationSite site{std::string(name.last), specifiers.span};
  if (!specifiers.coherence.empty()) site.qualifier = specifiers.coherence.back().span;
  if (element->is_atomic()) {
    site.mode = {Order::Relaxed, element->scope};
    if (specifiers.arguments.size() == 2 && specifiers.name.last != "array")
      site.qualifier = specifiers.arguments[1].span;
    if (element->is(Type::Kind::AtomicRef)) return;
  } else {
    site.mode = plain_mode(context, *element);
  }
  context.program.sites.declarations.push_back(std::move(site));
}

void note_scope(Context& context, Span type, Span argument, Scope scope) {
  if (context.declaration_sites.insert(argument).second)
    context.program.sites.declarations.push_back({"atomic_ref", type, argument, {Order::Relaxed, scope}});
}

void prepare_for_editing(Context& context, const Sites& known) {
  context.editable.emplace();
  for (const StatementSite& site : known.statements) context.editable->emplace(site.span, site.in_block);
}

void hold_place(Context& context, const Statement& statement, bool in_block, Side side) {
  if (!context.editable || context.unit->threads.empty()) return;
  // Of the statements that share a site, only those count that need braces just when the site does.
  if (!context.editable->contains({statement.span, in_block})) return;
  // A bare body needs a brace at each end.
  if (!statement.has_room_before && (side == Side::Before || !in_block)) return;
  if (!statement.has_room_after && (side == Side::After || !in_block)) return;
  if (side == Side::After && never_falls_through(statement)) return;
  context.code().hold_place(side, statement.span);
}

std::optional<std::uint32_t> declared_by_scope(Context& context, Span argument, Scope scope) {
  if (!context.editable) return std::nullopt;
  return add_declared_mode(context, {{{argument, scope}}});
}

const Type* declared_by(Context& context, const Type* type, const Specifiers& specifiers) {
  if (!context.editable || !context.program.traits.has_coherent_qualifier) return type;
  DeclaredMode mode{specifiers.coherence, specifiers.qualifiers.is_volatile};
  if (mode.words.empty()) mode.words.push_back({specifiers.span});
  return with_declared_mode(context, *type, std::move(mode));
}

const Type* declared_within(Context& context, const Type* part, const Type& whole) {
  if (!whole.declared || whole.is_atomic()) return part;
  const std::vector<DeclaredMode>& all = context.program.sites.declared_modes;
  DeclaredMode mode = all[*whole.declared];
  if (part->declared) {
    const DeclaredMode& own = all[*part->declared];
    mode.words.insert(mode.words.end(), own.words.begin(), own.words.end());
    mode.is_volatile = mode.is_volatile || own.is_volatile;
  }
  return with_declared_mode(context, *part, std::move(mode));
}

void note_same_scope(Context& context, const Type& wanted, const Type& given) {
  if (!context.editable) return;
  if (!wanted.is_atomic() && wanted.element != nullptr && given.element != nullptr)
    return note_same_scope(context, *wanted.element, *given.element);
  if (!wanted.is_atomic() || !given.is_atomic()) return;
  Sites& sites = context.program.sites;
  const auto argument_of = [&](const Type& type) {
    return type.declared ? sites.declared_modes[*type.declared].words.front().span : Span{};
  };
  if (argument_of(wanted) != argument_of(given))
    sites.repeated_scopes.insert(sites.repeated_scopes.end(), {argument_of(wanted), argument_of(given)});
}

}  // namespace fenceline::parse::clike
