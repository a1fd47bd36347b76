#include "parse/clike/translate/sites.hpp"

#include "parse/clike/translate/places.hpp"

namespace fenceline::parse::clike {

void note_operation(Context& context, OperationSite site) {
  if (context.unit->threads.empty() || !context.operation_sites.insert(site.whole).second) return;
  context.program.sites.operations.push_back(std::move(site));
}

void note_statement(Context& context, Span span, bool in_block) {
  if (context.unit->threads.empty() || !context.statement_sites.insert(span).second) return;
  context.program.sites.statements.push_back({span, in_block});
}

void note_declaration(Context& context, const Specifiers& specifiers, const Name& name, const Type& type) {
  if (!context.declaration_sites.insert(name.span).second) return;
  const Type* element = &type;
  while (element->is(Type::Kind::Array)) element = element->element;
  DeclarationSite site{std::string(name.last), specifiers.span, specifiers.coherence};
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

}  // namespace fenceline::parse::clike
