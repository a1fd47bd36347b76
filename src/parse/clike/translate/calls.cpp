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

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

const Overloads* find_method(const Type& type, std::string_view name) {
  if (!type.is(Kind::Record)) return nullptr;
  const auto found = type.record->members->values.find(name);
  return found == type.record->members->values.end() ? nullptr : std::get_if<Overloads>(&found->second);
}

/// A default argument may be on the definition, or on a declaration with as many parameters.
const Node* default_argument(const Overloads& overloads, const Function& function, std::size_t index) {
  for (const Function& other : overloads) {
    const std::vector<TypeSyntax>& parameters = other.syntax->parameters;
    const bool is_same =
        other.syntax == function.syntax ||
        (!other.syntax->code.block && parameters.size() == function.syntax->parameters.size());
    if (is_same && parameters[index].declarator.initializer) return parameters[index].declarator.initial();
  }
  return nullptr;
}

const Type* parameter_type(Context& context, const Function& function, std::size_t index) {
  const Override scope(context.scope, function.scope);
  return resolve_parameter(context, function.syntax->parameters[index]);
}

/// Higher for a closer match, and negative if the argument cannot be passed.
int fit(const Type& parameter, const Type& argument) {
  constexpr int impossible = -1000;
  const Type& wanted = parameter.is(Kind::Reference) ? *parameter.element : parameter;
  if (same_type(wanted, argument)) return wanted.name == argument.name ? 4 : 3;
  const Type& given = argument.is_atomic() ? *argument.element : argument;
  if (wanted.is(Kind::Pointer) && (given.is(Kind::Pointer) || given.is(Kind::Array))) {
    return same_type(*wanted.element, *given.element) ? 3 : given.element->is(Kind::Void) ? 1 : 0;
  }
  if (wanted.is(Kind::Integer) && given.is(Kind::Integer)) {
    return wanted.integer == given.integer ? 3 : wanted.integer == common_type(given.integer) ? 2 : 1;
  }
  return wanted.is(Kind::Auto) || (wanted.is_scalar() && given.is_scalar()) ? 0 : impossible;
}

bool is_read_only(const Type& type) { return type.qualifiers.is_const || type.qualifiers.within_const; }

/// Decides between overloads that differ only in `const`, or in the kind of reference. From 0 to 2.
int constness_fit(const Type& parameter, const Type& argument, const Node& node) {
  const bool points = parameter.is(Kind::Pointer) && (argument.is(Kind::Pointer) || argument.is(Kind::Array));
  if (!points && !parameter.is(Kind::Reference)) return 1;
  const bool is_temporary = !points && (node.kind == Node::Kind::Number || node.kind == Node::Kind::Call ||
                                        node.kind == Node::Kind::Binary || node.kind == Node::Kind::Cast);
  if (parameter.binds_values) return is_temporary ? 2 : 0;
  if (parameter.element->qualifiers.is_const) return 1;
  return is_temporary || is_read_only(points ? *argument.element : argument) ? 0 : 2;
}

Operand call_overloads(Context& context, const Overloads& overloads, const Call& call) {
  const Function* function =
      choose_overload(context, overloads, call.arguments, call.self && is_read_only(*call.self->type));
  if (function != nullptr) return inline_function(context, overloads, *function, call);
  if (std::ranges::none_of(overloads, [](const Function& f) { return f.syntax->code.block != nullptr; })) {
    context.fail(call.name_span, "'{}' is declared, but has no body", call.name);
  }
  context.fail(call.name_span, "no function '{}' takes {}", call.name,
               call.arguments.empty() ? "no arguments" : "these arguments");
}

Operand dispatch_method(Context& context, const Call& call, const Operand& self) {
  if (const Overloads* overloads = find_method(*self.type, call.name))
    return call_overloads(context, *overloads, call);
  if (std::optional<Operand> result = call_builtin_method(context, call, self)) return *result;
  std::vector<std::string> names = builtin_method_names(*self.type);
  if (self.type->is(Kind::Record)) {
    for (const auto& entry : self.type->record->members->values) names.emplace_back(entry.first);
  }
  context.fail(call.name_span, "'{}' has no method '{}'{}", spell(*self.type), call.name,
               self.type->is(Kind::Pointer) ? "; did you mean '->'?" : suggest(call.name, names));
}

/// The parameters of one call, from when their arguments are evaluated until the function returns.
class Parameters {
 public:
  Parameters(Context& context, const Function& function) : context_(context), function_(function) {}

  void pass(std::size_t index, const Node& argument, Namespace& names) {
    const TypeSyntax& syntax = function_.syntax->parameters[index];
    const Type* type = deduce(context_, parameter_type(context_, function_, index), &argument);
    const Name& name = syntax.declarator.name;
    if (type->is(Kind::Reference)) {
      names.values[name.last] = bind_reference(context_, *type, argument);
      return;
    }
    if (traits_of(*type).has_destructor) {
      context_.fail(argument.span, "'{}' has a destructor: pass it by reference", spell(*type));
    }
    const Operand place = allocate(context_, &syntax, type, name.last, argument.span);
    names.values[name.last] = place;
    if (syntax.specifiers.is_out) {
      copied_out_.emplace_back(pin(context_, evaluate(context_, argument)), place);
      if (!copied_out_.back().first.is_place || !same_type(*type, *copied_out_.back().first.type)) {
        context_.fail(argument.span, "an 'out' parameter needs a variable of type '{}'", spell(*type));
      }
      if (syntax.specifiers.is_in) copy(context_, place, copied_out_.back().first);
    } else if (type->is_scalar()) {
      write_first(context_, place, scalar_initializer(context_, &argument, type, argument.span), true);
    } else {
      initialize(context_, place, &argument);
    }
  }

  void copy_out() {
    for (const auto& [argument, parameter] : copied_out_) copy(context_, argument, parameter);
  }

 private:
  Context& context_;
  const Function& function_;
  std::vector<std::pair<Operand, Operand>> copied_out_;
};

}  // namespace

void expect_arguments(const Context& context, const Call& call, std::size_t least, std::size_t most) {
  const std::size_t count = call.arguments.size();
  if (count >= least && count <= most) return;
  context.fail(call.name_span, "'{}' takes {}{} argument{}, not {}",
               context.program.source->text(call.name_span),
               least == most ? "" : fmt::format("{} to ", least), most, most == 1 ? "" : "s", count);
}

const Function* choose_overload(Context& context, const Overloads& overloads, std::span<const Node> arguments,
                                bool on_const) {
  std::vector<const Function*> viable;
  for (const Function& function : overloads) {
    const std::size_t count = function.syntax->parameters.size();
    if (function.syntax->code.block && arguments.size() <= count &&
        (arguments.size() == count || default_argument(overloads, function, arguments.size()) != nullptr)) {
      viable.push_back(&function);
    }
  }
  if (viable.size() < 2) return viable.empty() ? nullptr : viable[0];
  std::vector<int> scores;
  for (const Function* function : viable)
    scores.push_back(static_cast<int>(function->syntax->is_const == on_const));
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].is_list()) continue;
    const Type* type = type_of(context, arguments[i]);
    for (std::size_t f = 0; f < viable.size(); ++f) {
      const Type& parameter = *parameter_type(context, *viable[f], i);
      scores[f] += 4 * fit(parameter, *type) + constness_fit(parameter, *type, arguments[i]);
    }
  }
  const auto best = std::ranges::max_element(scores);
  return *best < 0 ? nullptr : viable[best - scores.begin()];
}

Operand inline_function(Context& context, const Overloads& overloads, Function function, const Call& call) {
  const auto guard = descend(context, call.span);
  const Declaration& syntax = *function.syntax;
  for (const Frame* active = context.frame; active != nullptr; active = active->caller) {
    if (active->syntax == &syntax) context.fail(call.span, "recursion is not supported: write a loop");
  }
  Frame frame{&syntax, context.frame};
  if (call.self && call.self->type->record->members == function.scope) {
    frame.self = pin(context, *call.self);
    Type self = *frame.self->type;
    self.qualifiers.is_const = false;
    self.qualifiers.within_const = syntax.is_const;
    if (self.qualifiers != frame.self->type->qualifiers) frame.self->type = context.types.add(self);
  }

  Namespace names{function.scope};
  Parameters parameters(context, function);
  Unordered arguments(context);
  for (std::size_t i = 0; i < syntax.parameters.size(); ++i) {
    const bool is_given = i < call.arguments.size();
    const Node* argument = is_given ? &call.arguments[i] : default_argument(overloads, function, i);
    if (argument == nullptr) context.fail(call.span, "this call has too few arguments");
    const Override scope(context.scope, is_given ? context.scope : function.scope);
    arguments.next();
    parameters.pass(i, *argument, names);
  }
  arguments.finish(call.span);

  const Override scope(context.scope, &names);
  const Override current(context.frame, &frame);
  if (syntax.specifiers.has_type()) {
    frame.result_type =
        apply_declarator(context, resolve_type(context, syntax.specifiers), syntax.declarators[0]);
  }
  context.code().enter_call(call.span);
  if (syntax.name.last == Declaration::constructor)
    initialize_members(context, *frame.self, syntax.arguments);
  translate_code(context, syntax.code);
  context.code().leave_call();
  parameters.copy_out();
  if (!frame.result && !frame.result_type->is(Kind::Void) && !frame.result_type->is(Kind::Auto)) {
    frame.result = allocate(context, &syntax, frame.result_type, "result", call.span);
  }
  if (!frame.result) return {};
  Operand result = *frame.result;
  result.span = call.span;
  if (result.is_place && !result.type->is(Kind::Record) && !result.type->is(Kind::AtomicRef))
    result = read(context, result);
  return frame.result_type->is(Kind::Reference) ? dereference(context, result) : result;
}

Operand call(Context& context, const Node& node) {
  const Node& callee = node.operands[0];
  const Node& list = node.operands[1];
  Call call{callee.name.last, node.span, callee.name.span, list.operands};
  // Only the last part of a qualified name is the function's.
  if (!callee.name.path.empty())
    call.name_span.begin =
        std::max<std::size_t>(call.name_span.begin + call.name.size(), call.name_span.end) - call.name.size();

  if (std::optional<Operand> result = call_builtin_template(context, callee, call)) return *result;
  if (callee.kind == Node::Kind::Member) {
    call.self = evaluate(context, callee.operands[0]);
    return dispatch_method(context, call, *call.self);
  }
  const Symbol* symbol = callee.kind == Node::Kind::Name ? find_value(context, callee.name) : nullptr;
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
  if (const Type* type = named_type(context, callee)) return temporary(context, type, list);
  if (callee.kind == Node::Kind::Name && symbol == nullptr) fail_unknown(context, "function", callee.name);
  call.name = "(";
  call.self = evaluate(context, callee);
  if (!has_method(*call.self->type, call.name)) context.fail(callee.span, "this is not a function");
  return dispatch_method(context, call, *call.self);
}

bool has_method(const Type& type, std::string_view name) {
  const Overloads* overloads = find_method(type, name);
  return overloads != nullptr &&
         std::ranges::any_of(*overloads, [](const Function& f) { return f.syntax->code.block != nullptr; });
}

Operand call_method(Context& context, const Operand& self, std::string_view name, Span span) {
  return dispatch_method(context, {name, span, span, {}, self}, self);
}

Operand call_operator(Context& context, const Node& node, const Operand& self) {
  const Node dummy{Node::Kind::Number, node.span};
  const std::span<const Node> arguments =
      node.kind == Node::Kind::Postfix ? std::span(&dummy, 1) : std::span(node.operands).subspan(1);
  const std::string_view name = node.kind == Node::Kind::Index ? "[" : node.name.last;
  return dispatch_method(context, {name, node.span, node.span, arguments, self}, self);
}

}  // namespace fenceline::parse::clike
