#include "parse/clike/translate/results.hpp"

#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/initializers.hpp"
#include "parse/clike/translate/names.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/resolve_type.hpp"

namespace fenceline::parse::clike {
namespace {

const Operand& begin_result(Context& context, Span span) {
  Frame& frame = *context.frame;
  if (!frame.result) frame.result = allocate(context, frame.syntax, frame.result_type, "result", span);
  if (!frame.builds_in_place) begin_life(context, *frame.result);
  return *frame.result;
}

bool names_a_local(Context& context, const Node& node) {
  const auto* named =
      node.kind == Node::Kind::Name ? std::get_if<Operand>(find_value(context, node.name)) : nullptr;
  return named != nullptr && !named->is_alias;
}

}  // namespace

void give_result(Context& context, const Node& node, bool is_only) {
  Frame& frame = *context.frame;
  const Type* type = frame.result_type = deduce(context, frame.result_type, &node);
  if (type->is(Type::Kind::Void)) return discard(context, node);
  check_complete(context, *type, node.span);
  if (traits_of(*type).has_destructor || traits_of(*type).has_atomic)
    context.fail(node.span, "returning a '{}' is not supported: pass one by reference", spell(*type));
  if (type->is(Type::Kind::Record) && type->record->constructs_copies && names_a_local(context, node)) {
    context.fail(node.span,
                 "a compiler may or may not copy this '{}', and its copy constructor would show which: "
                 "return a new one",
                 spell(*type));
  }
  if (type->is(Type::Kind::Reference)) {
    const Operand address = pointer_to(context, bind_reference(context, *type, node));
    is_only ? void(frame.result = address) : write(context, begin_result(context, node.span), address);
  } else if (is_only && type->is_scalar()) {
    frame.result = pin(context, scalar_initializer(context, &node, type, node.span));
  } else {
    initialize_local(context, begin_result(context, node.span), &node);
  }
}

void give_no_result(Context& context, Span span) {
  const Frame& frame = *context.frame;
  const Type& type = *frame.result_type;
  if (type.is(Type::Kind::Void) || type.is(Type::Kind::Auto)) return;
  check_complete(context, type, span);
  const Operand& result = begin_result(context, span);
  if (context.is(Language::Glsl)) return leave_unset(context, result);
  if (frame.syntax->name.last == "main") return initialize_from(context, result, make_constant(0, span));
  // C objects only to a use of the result.
  if (context.is(Language::C) && frame.is_discarded) return;
  context.code().require(Expr::constant(0, bool_type), Assert::Kind::Undefined, frame.syntax->name.span,
                         "ends without returning a value");
}

}  // namespace fenceline::parse::clike
