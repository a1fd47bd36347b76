// Variables: how they are declared, and which one a name means.

#include <fmt/format.h>

#include <bit>
#include <charconv>

#include "ptx/syntax.hpp"

namespace fenceline::ptx {
namespace {

constexpr std::size_t most_dimensions = 16;

/// Takes one attribute that does not decide the state space. Says whether there was one.
bool take_attribute(Tokens& tokens, Symbol& variable, bool& has_type) {
  if (!tokens.at(Token::Kind::Dotted)) return false;
  const Token word = tokens.take();
  if (const std::optional<DataType> type = look_up(data_types, word.text)) {
    variable.type = *type;
    has_type = true;
  } else if (const std::optional<unsigned> length = look_up(vector_lengths, word.text)) {
    variable.length = *length;
  } else if (word.text == "align") {
    const std::uint64_t alignment = parse_count(tokens, machine::largest_small_object);
    if (!std::has_single_bit(alignment)) tokens.fail(tokens.previous(), "an alignment must be a power of 2");
    // After `.ptr` it is that of what is pointed to.
    if (!variable.is_pointer) variable.alignment = alignment;
  } else if (word.text == "ptr") {
    variable.is_pointer = true;
  } else if (word.text == "texref" || word.text == "samplerref" || word.text == "surfref") {
    variable.kind = Symbol::Kind::Opaque;
    has_type = true;
  } else if (word.text == "attribute") {
    tokens.expect("(");
    if (!tokens.accept_dotted("managed")) tokens.fail_expecting("'.managed'");
    tokens.expect(")");
  } else if (!variable.is_pointer || !look_up(spaces, word.text)) {
    tokens.fail(word.span, fmt::format("'.{}' is not a type or an attribute of a variable", word.text));
  }
  return true;
}

/// Reads the values of what starts at `offset`. `sides` are its remaining dimensions, and `size` is its size
/// but for the first of those. Returns how many items it has.
std::uint64_t parse_values(Tokens& tokens, Symbol& variable, std::span<const std::uint64_t> sides,
                           std::uint64_t offset, std::uint64_t size) {
  if (sides.empty()) {
    if (offset != variable.values.size() * variable.type.bytes())
      tokens.fail(tokens.peek().span, "fill the row before this value: the ISA pads it, and ptxas does not");
    variable.values.emplace_back(offset, parse_expression(tokens));
    return 1;
  }
  tokens.expect("{");
  std::uint64_t count = 0;
  while (!tokens.accept("}")) {
    if (count > 0) tokens.expect(",");
    if (sides[0] != 0 ? count == sides[0] : (count + 1) * size > machine::largest_object)
      tokens.fail(tokens.peek().span, fmt::format("'{}' has no room for this value", variable.name));
    parse_values(tokens, variable, sides.subspan(1), offset + count++ * size,
                 sides.size() > 1 ? size / sides[1] : size);
  }
  return count;
}

/// Returns the size of an item of the first dimension.
std::uint64_t parse_dimensions(Tokens& tokens, Symbol& variable) {
  std::uint64_t item = std::uint64_t{variable.type.bytes()} * variable.length;
  variable.size = item;
  while (tokens.accept("[")) {
    const bool is_first = variable.dimensions.empty();
    const Operand side = is_first && tokens.at("]") ? Operand{} : parse_expression(tokens);
    if (side.kind != Operand::Kind::Integer || (side.number == 0 && !is_first) ||
        variable.dimensions.size() == most_dimensions)
      tokens.fail(side.span, "this cannot be a dimension of the array");
    if (side.number > machine::largest_object / std::max(variable.size, item)) {
      tokens.fail(side.span, fmt::format("'{}' has more than the limit of {} bytes", variable.name,
                                         machine::largest_object));
    }
    tokens.expect("]");
    variable.dimensions.push_back(side.number);
    variable.size *= side.number;
    item *= is_first ? 1 : side.number;
  }
  return item;
}

}  // namespace

std::optional<Symbol> parse_attributes(Tokens& tokens) {
  if (!tokens.at(Token::Kind::Dotted)) return std::nullopt;
  const std::string_view word = tokens.peek().text;
  const std::optional<Space> space = word == "reg" ? Space::Register : look_up(spaces, word);
  if (!space) return std::nullopt;
  tokens.take();
  Symbol variable{.space = *space};
  bool has_type = false;
  while (take_attribute(tokens, variable, has_type)) continue;
  if (!has_type) tokens.fail_expecting("a type, such as '.u32'");
  variable.alignment = std::max<std::uint64_t>(variable.alignment, variable.type.bytes() * variable.length);
  return variable;
}

void parse_declarator(Tokens& tokens, Symbol& variable) {
  const Token name = tokens.expect(Token::Kind::Name, "a name");
  variable.name = name.text;
  variable.span = name.span;
  if (variable.space == Space::Register && tokens.accept("<")) {
    variable.family = parse_count(tokens);
    tokens.expect(">");
  }
  const std::uint64_t item = parse_dimensions(tokens, variable);
  const bool is_array = !variable.dimensions.empty();
  if (variable.space == Space::Register ? is_array : variable.type == pred)
    tokens.fail(name.span, is_array ? "a register cannot be an array" : "only a register can be a predicate");
  if (!tokens.accept("=")) return;
  if (variable.kind == Symbol::Kind::Opaque) {
    while (!tokens.accept("}")) tokens.at(Token::Kind::End) ? tokens.expect("}") : void(tokens.take());
    return;
  }
  if (variable.space != Space::Global && variable.space != Space::Constant)
    tokens.fail(tokens.previous(), "only a '.global' or a '.const' variable can have an initialiser");
  std::vector<std::uint64_t> sides = variable.dimensions;
  if (variable.length > 1) sides.push_back(variable.length);
  const std::uint64_t count =
      parse_values(tokens, variable, sides, 0, is_array ? item : variable.type.bytes());
  if (variable.size == 0) {
    variable.dimensions[0] = count;
    variable.size = count * item;
  }
}

Named resolve(const NameScope& scope, std::string_view name, Span use) {
  constexpr std::size_t most_digits = 10;
  for (const NameScope* at = &scope; at != nullptr; at = at->outer) {
    // A variable hides an outer one only from its declaration on.
    const auto is_visible = [&](const Symbol* symbol) {
      return symbol->kind != Symbol::Kind::Variable || at->outer == nullptr ||
             symbol->span.begin <= use.begin;
    };
    if (const auto found = at->names.find(name); found != at->names.end() && is_visible(found->second))
      return {found->second};
    for (std::size_t digits = 1; !at->families.empty() && digits < name.size() && digits <= most_digits;
         ++digits) {
      const std::string_view end = name.substr(name.size() - digits);
      std::uint32_t index = 0;
      if (std::from_chars(end.begin(), end.end(), index).ec != std::errc()) break;
      const auto found = at->families.find(name.substr(0, name.size() - digits));
      if (found != at->families.end() && index < found->second->family && is_visible(found->second))
        return {found->second, index};
    }
  }
  return {};
}

}  // namespace fenceline::ptx
