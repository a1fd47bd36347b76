#include "parse/clike/translate/calls.hpp"

#include <fenceline/suggest.hpp>

#include "parse/clike/builtins/builtins.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/initializers.hpp"
#include "parse/clike/translate/names.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/resolve_type.hpp"
#include "parse/clike/translate/statements.hpp"
#include "support/limits.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

Operand call_overloads(Context& context, const Overloads& overloads, const Call& call) {
  const bool is_method = call.self && call.self->type->record->members == overloads[0].scope;
  const CallSite site{call.arguments, call.name_span, is_method ? call.self->type : nullptr};
  if (const std::optional<Callee> callee = choose_overload(context, overloads, site))
    return inline_function(context, *callee, call);
  context.fail(call.name_span, "no function '{}' takes {}", call.name,
               call.arguments.empty() ? "no arguments" : "these arguments");
}

/// The namespace of a class or enum, or of one that the type points to.
const Namespace* namespace_of(const Type& type) {
  if (type.element != nullptr) return namespace_of(*type.element);
  const Namespace* home = type.record != nullptr ? type.record->members : type.home;
  while (home != nullptr && home->owner != nullptr) home = home->parent;
  return home;
}

/// The function that a plain name means, if the namespace of an argument has any of that name
/// ([basic.lookup.argdep]).
std::optional<Callee> find_through_arguments(Context& context, const Symbol* symbol, const Call& call) {
  const auto* const visible = std::get_if<Overloads>(symbol);
  const auto is_method = [](const Function& function) {
    return function.scope->owner != nullptr && !function.syntax->specifiers.is_friend;
  };
  if (!context.in_namespaces.contains(call.name) ||
      (symbol != nullptr && (visible == nullptr || is_method(visible->front()))))
    return std::nullopt;
  Overloads all = visible != nullptr ? *visible : Overloads();
  const std::size_t seen = all.size();
  for (const Node& argument : call.arguments) {
    const Namespace* const home = argument.is_list() ? nullptr : namespace_of(*type_of(context, argument));
    const auto* const there = home != nullptr && home->values.contains(call.name)
                                  ? std::get_if<Overloads>(&home->values.at(call.name))
                                  : nullptr;
    for (const Function& function : there != nullptr ? *there : Overloads()) {
      if (std::ranges::count(all, function.syntax, &Function::syntax) == 0) all.push_back(function);
    }
  }
  if (all.size() == seen) return std::nullopt;
  return choose_overload(context, all,
                         {.arguments = call.arguments, .span = call.name_span, .is_strict = true});
}

/// The parameters of one call, from when their arguments are evaluated until the function returns.
class Parameters {
 public:
  Parameters(Context& context, const Function& function) : context_(context), function_(function) {}

  void pass_all(const Callee& callee, const Call& call, Namespace& names) {
    Unordered arguments(context_);
    for (std::size_t i = 0; i < callee.defaults.size(); ++i) {
      const bool is_given = i < call.arguments.size();
      const Node* argument = is_given ? &call.arguments[i] : callee.defaults[i];
      if (argument == nullptr) context_.fail(call.span, "this call has too few arguments");
      const Override scope(context_.scope, is_given ? context_.scope : function_.scope);
      arguments.next();
      pass(i, *argument, names);
    }
    if (!call.is_ordered) arguments.finish(call.span);
  }

  void finish() {
    for (const auto& [argument, parameter] : copied_out_) copy(context_, argument, parameter);
    for (const Operand& place : places_) {
      end_life(context_, place);
      retire(place);
    }
  }

 private:
  void pass(std::size_t index, const Node& argument, Namespace& names) {
    const TypeSyntax& syntax = function_.syntax->parameters[index];
    const Type* type = deduce(context_, parameter_type(context_, function_, index), &argument);
    const Name& name = syntax.declarator.name;
    if (type->is(Kind::Reference)) {
      names.values[name.last] = as_alias(bind_reference(context_, *type, argument));
      return;
    }
    if (traits_of(*type).has_destructor) {
      context_.fail(argument.span, "'{}' has a destructor: pass it by reference", spell(*type));
    }
    const Operand place = places_.emplace_back(allocate(context_, &syntax, type, name.last, argument.span));
    begin_life(context_, place);
    names.values[name.last] = place;
    if (syntax.specifiers.is_out) {
      const Operand variable = pin(context_, evaluate(context_, argument));
      if (!variable.is_place || !same_type(*type, *variable.type))
        context_.fail(argument.span, "an 'out' parameter needs a variable of type '{}'", spell(*type));
      check_writable(context_, variable);
      copied_out_.emplace_back(variable, place);
      syntax.specifiers.is_in ? copy(context_, place, variable) : leave_unset(context_, place);
    } else if (type->is_scalar()) {
      write_first(context_, place, scalar_initializer(context_, &argument, type, argument.span), true);
    } else {
      initialize_local(context_, place, &argument);
    }
  }

  Context& context_;
  const Function& function_;
  std::vector<Operand> places_;
  std::vector<std::pair<Operand, Operand>> copied_out_;
};

void check_can_inline(const Context& context, const Declaration& syntax, const Call& call) {
  if (syntax.is_deleted) context.fail(call.name_span, "this calls a function that is deleted");
  if (!syntax.code.block) context.fail(call.name_span, "'{}' is declared, but has no body", call.name);
  int depth = 0;
  for (const Frame* active = context.frame; active != nullptr; active = active->caller) {
    if (active->syntax == &syntax) context.fail(call.span, "recursion is not supported: write a loop");
    depth += static_cast<int>(active->syntax != nullptr && active->caller != nullptr);
  }
  if (depth >= limits::nesting)
    context.fail(call.span, "calls are nested deeper than the limit of {} levels", limits::nesting);
}

/// The object as the method sees it.
Operand self_for(Context& context, const Declaration& method, const Call& call) {
  const bool is_special =
      method.name.last == Declaration::constructor || method.name.last == Declaration::destructor;
  if (!method.is_const && !is_special && !method.specifiers.is_static && method.name.path.empty())
    check_writable(context, *call.self);
  Operand self = pin(context, *call.self);
  self.category = Category::Named;
  self.type = context.types.qualified(context.types.without_const(self.type),
                                      {.is_const = method.is_const, .is_volatile = method.is_volatile});
  return self;
}

/// What a call gives, where only its type matters. Nothing if the body must say.
std::optional<Operand> pretend_call(Context& context, const Function& function, const Call& call) {
  const Name& name = function.syntax->specifiers.name;
  if (name.last == "decltype" || name.last == "typeof") return std::nullopt;
  const Type* type = result_type(context, function);
  if (is_open(*type)) return std::nullopt;
  const bool refers = type->is(Kind::Reference);
  Operand result = make_value(refers ? type->element : context.types.unqualified(type),
                              Expr::of(context.code().add_registers(), type->integer), call.span);
  result.is_place = refers || (!type->is_scalar() && !type->is(Kind::Void));
  result.category = !refers ? Category::Temporary : type->binds_values ? Category::Moved : Category::Named;
  return result;
}

Operand result_of(Context& context, const Frame& frame, Span span) {
  if (!frame.result) return {};
  Operand result = *frame.result;
  result.span = span;
  if (result.is_place && (result.type->is_scalar() || result.type->is(Kind::Reference))) {
    result = read(context, result);
  } else if (result.is_place && !frame.builds_in_place) {
    result.category = Category::Temporary;
    context.unit->temporaries.push_back(result);
  }
  if (!frame.result_type->is(Kind::Reference)) return result;
  result = dereference(context, result);
  result.category = frame.result_type->binds_values ? Category::Moved : Category::Named;
  return result;
}

}  // namespace

void expect_arguments(const Context& context, const Call& call, std::size_t least, std::size_t most) {
  const std::size_t count = call.arguments.size();
  if (count >= least && count <= most) return;
  context.fail(call.name_span, "'{}' takes {}{} argument{}, not {}",
               context.program.source->text(call.name_span),
               least == most ? "" : fmt::format("{} to ", least), most, most == 1 ? "" : "s", count);
}

Operand inline_function(Context& context, const Callee& callee, const Call& call) {
  const auto guard = descend(context, call.span);
  const Function& function = callee.function;
  const Declaration& syntax = *function.syntax;
  if (context.unit->wants_only_types) {
    if (std::optional<Operand> result = pretend_call(context, function, call)) return *result;
  }
  check_can_inline(context, syntax, call);
  Frame frame{&syntax, context.frame};
  if (call.self && call.self->type->record->members == function.scope && !syntax.specifiers.is_friend)
    frame.self = self_for(context, syntax, call);
  frame.builds_in_place = call.node != nullptr && call.node == context.builder;
  if (frame.builds_in_place) frame.result = *context.built;
  frame.is_discarded = call.node != nullptr && call.node == context.discarded;

  Namespace names{function.scope};
  Parameters parameters(context, function);
  parameters.pass_all(callee, call, names);

  const Override scope(context.scope, &names);
  const Override current(context.frame, &frame);
  frame.result_type = result_type(context, {&syntax, &names});
  context.code().enter_call(call.span);
  if (syntax.name.last == Declaration::constructor)
    initialize_members(context, *frame.self, syntax.arguments);
  translate_code(context, syntax.code);
  context.code().leave_call();
  parameters.finish();
  return result_of(context, frame, call.span);
}

Operand call(Context& context, const Node& node) {
  const Node& callee = node.operands[0];
  const Node& list = node.operands[1];
  Call call{callee.name.last, node.span, callee.name.span, list.operands, std::nullopt, &node};
  // Only the last part of a qualified name is the function's.
  if (!callee.name.path.empty())
    call.name_span.begin =
        std::max<std::size_t>(call.name_span.begin + call.name.size(), call.name_span.end) - call.name.size();

  if (std::optional<Operand> result = call_builtin_template(context, callee, call)) return *result;
  if (callee.kind == Node::Kind::Member) {
    call.self = evaluate(context, callee.operands[0]);
    return call_method(context, call);
  }
  const Symbol* symbol = callee.kind == Node::Kind::Name ? find_value(context, callee.name) : nullptr;
  if (callee.kind == Node::Kind::Name && callee.name.path.empty() && !callee.is_parenthesized) {
    if (const std::optional<Callee> found = find_through_arguments(context, symbol, call))
      return inline_function(context, *found, call);
  }
  if (const auto* overloads = std::get_if<Overloads>(symbol)) {
    call.self = context.frame->self;
    return call_overloads(context, *overloads, call);
  }
  if (callee.kind == Node::Kind::Name && symbol == nullptr) {
    const std::string name = library_name(context, callee.name);
    Call builtin = call;
    builtin.name = name;
    if (std::optional<Operand> result = call_builtin(context, builtin)) return *result;
  }
  if (const Type* type = named_type(context, callee)) {
    const bool has_one_name = list.kind == Node::Kind::Parentheses && list.operands.size() == 1 &&
                              list.operands[0].kind == Node::Kind::Name;
    if (context.discarded == &node && has_one_name)
      context.fail(node.span, "this declares '{}' anew: give the variable a name of its own",
                   list.operands[0].name.last);
    return temporary(context, type, list);
  }
  if (callee.kind == Node::Kind::Name && symbol == nullptr) fail_unknown(context, "function", callee.name);
  call.name = "(";
  call.self = evaluate(context, callee);
  if (!has_method(*call.self->type, call.name)) context.fail(callee.span, "this is not a function");
  return call_method(context, call);
}

bool has_method(const Type& type, std::string_view name) {
  const Overloads* overloads = find_method(type, name);
  return overloads != nullptr &&
         std::ranges::any_of(*overloads, [](const Function& f) { return f.syntax->code.block != nullptr; });
}

Operand call_method(Context& context, const Operand& self, std::string_view name, Span span) {
  return call_method(context, {name, span, span, {}, self});
}

Operand call_method(Context& context, const Call& call) {
  const Type& type = *call.self->type;
  if (const Overloads* overloads = find_method(type, call.name))
    return call_overloads(context, *overloads, call);
  if (std::optional<Operand> result = call_builtin_method(context, call, *call.self)) return *result;
  std::vector<std::string> names = builtin_method_names(type);
  if (type.is(Kind::Record)) {
    for (const auto& entry : type.record->members->values) names.emplace_back(entry.first);
  }
  context.fail(call.name_span, "'{}' has no method '{}'{}", spell(type), call.name,
               type.is(Kind::Pointer) ? "; did you mean '->'?" : suggest(call.name, names));
}

}  // namespace fenceline::parse::clike
