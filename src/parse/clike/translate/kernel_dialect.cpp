#include "parse/clike/translate/kernel_dialect.hpp"

#include "parse/clike/builtins/kernel.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/conversions.hpp"

namespace fenceline::parse::clike {
namespace {

using DeclaredNames = std::set<std::string_view>;

void collect_names(const Declaration& declaration, DeclaredNames& names);

void collect_names(const Statement& statement, DeclaredNames& names) {
  if (statement.declaration) collect_names(*statement.declaration, names);
  if (statement.setup) collect_names(*statement.setup, names);
  for (const Statement& child : statement.children) collect_names(child, names);
  for (const Statement& arm : statement.else_ifs) collect_names(arm, names);
}

void collect_names(const Declaration& declaration, DeclaredNames& names) {
  names.insert(declaration.name.last);
  for (const Declarator& declarator : declaration.declarators) names.insert(declarator.name.last);
  for (const TypeSyntax& parameter : declaration.parameters) names.insert(parameter.declarator.name.last);
  for (const Declaration& member : declaration.members) collect_names(member, names);
  if (declaration.specifiers.definition) collect_names(*declaration.specifiers.definition, names);
  if (declaration.code.block) collect_names(*declaration.code.block, names);
}

bool is_of_c11(std::string_view word) {
  constexpr std::array starts = {"memory_order", "_Atomic",    "atomic_load",
                                 "atomic_store", "atomic_int", "__atomic_"};
  return std::ranges::any_of(starts, [&](const char* start) { return word.starts_with(start); });
}

/// Whether the next token is a name that only the kernel has.
bool at_kernel_name(const Tokens& tokens) {
  const std::string_view word = tokens.peek().text;
  if (tokens.peek(1).text != "(")
    return (word.ends_with("_t") || word == "srcu_struct") && kernel_type(word) != nullptr;
  // C11 has these too, but takes the pointer first.
  if (is_one_of(word, {"atomic_fetch_add", "atomic_fetch_sub", "atomic_fetch_and", "atomic_fetch_or",
                       "atomic_fetch_xor"}))
    return tokens.peek(2).kind == Token::Kind::Number && tokens.peek(3).text == ",";
  return is_kernel_access(word) || is_kernel_synchronization(word);
}

}  // namespace

bool is_for_the_kernel(Tokens& tokens, const std::vector<Declaration>& test) {
  const std::size_t end = tokens.position();
  DeclaredNames used;
  bool uses_c11 = false;
  for (tokens.rewind(0); tokens.position() < end && !uses_c11; tokens.next()) {
    if (!tokens.at(Token::Kind::Name) || tokens.peek().text.size() < 4) continue;
    uses_c11 = is_of_c11(tokens.peek().text);
    if (at_kernel_name(tokens)) used.insert(tokens.peek().text);
  }
  tokens.rewind(end);
  if (uses_c11 || used.empty()) return false;
  DeclaredNames declared;
  for (const Declaration& declaration : test) collect_names(declaration, declared);
  return !std::ranges::includes(declared, used);
}

const Type* declared_as(const Context& context, const Type* type) {
  if (!context.is_untyped || !type->is(Type::Kind::Integer) || type->integer == bool_type) return type;
  return integer_type({long_type.bits, type->integer.is_signed});
}

Operand as_pointer(Context& context, Operand value) {
  const bool has_target = value.type->is(Type::Kind::Pointer) && !value.type->element->is(Type::Kind::Void);
  if (context.is_untyped && value.type->is_scalar() && !has_target)
    return convert(context, std::move(value), context.types.pointer_to(integer_type(long_type)));
  if (!value.type->is(Type::Kind::Pointer))
    context.fail(value.span, "expected a pointer, found '{}'", spell(*value.type));
  return value;
}

}  // namespace fenceline::parse::clike
