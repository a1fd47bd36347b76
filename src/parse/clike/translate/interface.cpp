#include "parse/clike/translate/interface.hpp"

#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/globals.hpp"
#include "parse/clike/translate/resolve_type.hpp"
#include "parse/clike/translate/sites.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

/// The `layout` qualifier named `word`, or null. If it is given twice, the last counts.
const Node* find_layout(const Specifiers& specifiers, std::string_view word) {
  const auto found = std::ranges::find(specifiers.layout.rbegin(), specifiers.layout.rend(), word,
                                       [](const Node& node) { return node.name.last; });
  return found == specifiers.layout.rend() ? nullptr : &*found;
}

std::optional<Value> layout_value(Context& context, const Specifiers& specifiers, std::string_view word) {
  const Node* const node = find_layout(specifiers, word);
  if (node == nullptr) return std::nullopt;
  if (node->operands.empty()) context.fail(node->span, "expected '{} = NUMBER'", word);
  return constant(context, node->operands[0]);
}

/// The declarations of a block's members, whether or not it has an instance name.
const std::vector<Declaration>& members_of(const Declaration& block) {
  const bool has_instance = block.members.size() == 1 && block.members[0].specifiers.definition &&
                            block.members[0].specifiers.definition->name.span == block.name.span;
  return has_instance ? block.members[0].specifiers.definition->members : block.members;
}

/// Whether std430 lays the type out as C does.
bool is_laid_out_as_in_c(const Type& type) {
  if (type.is(Kind::Array)) return is_laid_out_as_in_c(*type.element);
  if (!type.is(Kind::Record)) return type.integer != bool_type;
  return !(type.record->is_vector && type.record->fields.size() == 3) &&
         std::ranges::all_of(type.record->fields,
                             [](const Field& field) { return is_laid_out_as_in_c(*field.type); });
}

void check_can_join(const Context& context, const BoundBlock& block) {
  const Declaration& syntax = *block.syntax;
  const auto refuse = [&](Span span, std::string_view what) {
    context.fail(span, "{} is not supported in blocks that share a binding", what);
  };
  if (syntax.specifiers.is_uniform) refuse(syntax.name.span, "a uniform block");
  std::vector<const Specifiers*> all = {&syntax.specifiers};
  for (const Declaration& member : members_of(syntax)) all.push_back(&member.specifiers);
  for (const Specifiers* specifiers : all) {
    for (const Node& node : specifiers->layout) {
      if (!is_one_of(node.name.last, {"set", "binding", "std430"}))
        refuse(node.span, fmt::format("'{}'", node.name.last));
    }
  }
  for (const Global* variable : block.variables) {
    if (&members_of(syntax) != &syntax.members && variable->type->is(Kind::Array))
      refuse(variable->name.span, "an array of blocks");
    if (!is_laid_out_as_in_c(*variable->type)) refuse(variable->name.span, "a bool or a vector of three");
  }
}

void join(Context& context, const std::vector<BoundBlock>& blocks) {
  std::vector<Object>& objects = context.program.objects;
  std::optional<std::size_t> home;
  std::map<Value, Cell> cells;
  Value size = 0;
  for (const BoundBlock& block : blocks) {
    check_can_join(context, block);
    Record layout;
    for (Global* variable : block.variables) {
      layout.add({}, variable->type);
      variable->offset = static_cast<Value>(layout.fields.back().offset);
      size = std::max(size, variable->offset + bytes_of(*variable->type));
      if (!home) home = variable->object;
      for (Cell& cell : std::exchange(objects[variable->object].cells, {})) {
        cell.offset += variable->offset;
        const auto end_of = [](const Cell& one) { return one.offset + one.type.bits / 8; };
        const auto after = cells.lower_bound(end_of(cell));
        const Cell* const other = after == cells.begin() ? nullptr : &std::prev(after)->second;
        if (other == nullptr || end_of(*other) <= cell.offset) {
          cells.emplace(cell.offset, cell);
        } else if (other->offset == cell.offset && other->type.bits == cell.type.bits) {
          // A condition would read it with the other's sign.
          if (other->type == cell.type) context.aliases[cell.name] = address_of(*home, cell.offset);
        } else {
          context.fail(variable->name.span,
                       "'{}' overlaps '{}', which has another size: that is not supported", cell.name,
                       other->name);
        }
      }
      variable->object = *home;
    }
  }
  if (!home) return;
  objects[*home].size = size;
  for (auto& entry : cells) objects[*home].cells.push_back(std::move(entry.second));
}

}  // namespace

void check_layout(const Context& context, const Specifiers& specifiers) {
  for (const Node& node : specifiers.layout) {
    // How members lie in memory shows only where blocks share a binding.
    if (is_one_of(node.name.last, {"set", "binding", "push_constant", "constant_id", "std430", "std140",
                                   "scalar", "shared", "packed", "offset", "align"})) {
      continue;
    }
    context.fail(node.span, "the layout qualifier '{}' is not supported here", node.name.last);
  }
}

bool is_specialization_constant(const Specifiers& specifiers) {
  return find_layout(specifiers, "constant_id") != nullptr;
}

void declare_block(Context& context, const Declaration& block) {
  check_layout(context, block.specifiers);
  for (const Declaration& member : members_of(block)) check_layout(context, member.specifiers);
  BoundBlock bound{&block};
  for (const Declaration& member : block.members) {
    const Type* base = context.types.qualified(resolve_type(context, member.specifiers),
                                               {.is_const = block.specifiers.is_uniform});
    for (const Declarator& declarator : member.declarators) {
      const Type* type = apply_declarator(context, base, declarator);
      check_complete(context, *type, declarator.name.span);
      Global& global = declare_global(context, declarator.name, type, declarator.initial());
      note_declaration(context, member.specifiers, declarator.name, *type);
      if (block.specifiers.is_uniform && !declarator.initializer) start_as_anything(context, global);
      bound.variables.push_back(&global);
    }
  }
  if (const std::optional<Value> binding = layout_value(context, block.specifiers, "binding"))
    context.bindings[{layout_value(context, block.specifiers, "set").value_or(0), *binding}].push_back(bound);
}

void declare_local_size(Context& context, const Declaration& layout) {
  Coordinates::Extent size = context.local_size.value_or(Coordinates::Extent{1, 1, 1});
  for (const Node& node : layout.specifiers.layout) {
    std::string_view word = node.name.last;
    const bool is_specialized = strip_suffix(word, "_id");
    if (!strip_prefix(word, "local_size_") || !is_one_of(word, {"x", "y", "z"}))
      context.fail(node.span, "the layout qualifier '{}' is not supported here", node.name.last);
    Value& along = size[word[0] - 'x'];
    const Value given = *layout_value(context, layout.specifiers, node.name.last);
    if (!is_specialized && (given < 1 || given > INT16_MAX))
      context.fail(node.span, "this size is out of range");
    along = is_specialized || along == 0 ? 0 : given;
    context.local_size_span = node.span;
  }
  context.local_size = size;
}

void join_blocks(Context& context) {
  for (const auto& entry : context.bindings) {
    if (entry.second.size() > 1) join(context, entry.second);
  }
}

}  // namespace fenceline::parse::clike
