#include "parse/clike/translate/globals.hpp"

#include "parse/clike/builtins/atomics.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/initializers.hpp"
#include "parse/clike/translate/interface.hpp"
#include "parse/clike/translate/names.hpp"
#include "parse/clike/translate/operators.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/sites.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

/// How far the initialisation of a static local has come.
enum Progress : std::uint8_t { not_begun, begun, done };

Global& add_progress(Context& context, const Global& global) {
  const Type* type = integer_type(int_type);
  Global& progress = context.globals.emplace_back(Global{type, {{}, "(initialisation)", global.name.span}});
  progress.object =
      add_object(context, fmt::format("(initialisation of {})", global.name.last), *type, global.name.span);
  progress.per_thread = global.per_thread;
  return progress;
}

/// The first thread to come initialises the variable, and the others wait for it ([stmt.dcl]).
void initialize_on_first_visit(Context& context, Global& global) {
  Emitter& code = context.code();
  const Span span = global.name.span;
  const Operand progress = place_of(context, *global.progress, span);
  const auto number = [&](Progress step) { return make_constant(step, span); };
  Label retry;
  Label end;
  code.place(retry);
  const Operand seen =
      emit_atomic(context, {AtomicOp::CompareValue, false, {Order::Acquire, Scope::System}, Order::Acquire},
                  {progress, {number(not_begun), number(begun)}}, span);
  code.jump(retry, span, arithmetic(context, "==", seen, number(begun), span).expr);
  code.jump(end, span, arithmetic(context, "==", seen, number(done), span).expr);
  initialize(context, place_of(context, global, span), global.initializer);
  emit_atomic(context, {AtomicOp::Store, false, {Order::Release, Scope::System}}, {progress, {number(done)}},
              span);
  code.place(end);
}

void initialize_static_local(Context& context, Global& global) {
  const bool may_be_constant =
      global.initializer == nullptr || !depends_on_the_call(context, *global.initializer);
  if (may_be_constant && initialize_with_constants(context, global)) return;
  if (global.type->qualifiers.per_workgroup)
    context.fail(global.name.span, "a variable of a whole workgroup can start only as a constant");
  global.progress = &add_progress(context, global);
}

bool has_no_first_value(const Context& context, const Specifiers& specifiers, const Global& global) {
  if (is_specialization_constant(specifiers)) return true;
  return global.initializer == nullptr && (global.type->qualifiers.per_workgroup || specifiers.is_uniform ||
                                           (global.per_thread && context.is(Language::Glsl)));
}

Global& make_global(Context& context, const Specifiers& specifiers, const Declarator& declarator,
                    const Type* type) {
  const Name& name = declarator.name;
  if (type->is(Kind::Guard)) context.fail(name.span, "a '{}' can only be a local variable", spell(*type));
  Global& global = declare_global(context, name, type, declarator.initial());
  global.is_in_a_function = context.unit != nullptr;
  // Each GLSL invocation has its own copy of a variable that is in no block and is not `shared`.
  global.per_thread =
      specifiers.is_thread_local || (context.is(Language::Glsl) && !specifiers.in_block &&
                                     !type->qualifiers.per_workgroup && !type->qualifiers.is_const);
  if (global.per_thread && traits_of(*type).has_destructor) {
    context.fail(name.span,
                 "a thread_local variable with a destructor is not supported: make it a local of the thread");
  }
  note_declaration(context, specifiers, name, *type);
  if (has_no_first_value(context, specifiers, global)) {
    start_as_anything(context, global);
  } else if (context.unit != nullptr) {
    initialize_static_local(context, global);
  }
  return global;
}

bool starts_as_anything(const Context& context, const Global& global) {
  const Cell* const first = context.program.cell_at(address_of(global.object, global.offset));
  return first != nullptr && first->start == Cell::Start::Any;
}

}  // namespace

Global& declare_global(Context& context, const Name& name, const Type* type, const Node* initializer) {
  Global& global = context.globals.emplace_back(Global{type, name, initializer, context.scope});
  add_value(context, name, &global);
  global.object = add_object(context, std::string(name.last), *type, name.span);
  return global;
}

void define_global(Context& context, const Specifiers& specifiers, const Declarator& declarator,
                   const Type* type) {
  Global*& global = context.statics[&declarator];
  if (global == nullptr) {
    global = &make_global(context, specifiers, declarator, type);
  } else {
    add_value(context, declarator.name, global);
  }
  if (global->progress != nullptr) initialize_on_first_visit(context, *global);
}

void start_as_anything(Context& context, const Global& global) {
  for (Cell& cell : context.program.objects[global.object].cells) cell.start = Cell::Start::Any;
}

void initialize_globals(Context& context) {
  // Constants come first, and then the rest in the order of their definitions ([basic.start.static]).
  std::vector<const Global*> rest;
  // NOLINTNEXTLINE(modernize-loop-convert): a static local in a constructor adds to the list
  for (std::size_t i = 0, count = context.globals.size(); i < count; ++i) {
    const Global& global = context.globals[i];
    if (global.is_in_a_function || starts_as_anything(context, global)) continue;
    if (!initialize_with_constants(context, global)) rest.push_back(&global);
  }
  std::ranges::stable_sort(rest, {}, [](const Global* global) {
    return (global->initializer != nullptr ? global->initializer->span : global->name.span).begin;
  });
  for (const Global* global : rest) {
    initialize_global(context, *global);
    if (global->per_thread) {
      context.fail(global->name.span,
                   "each thread has its own '{}', so it can start only as a constant: set it in the thread",
                   global->name.last);
    }
  }
}

void end_thread_locals(Context& context) {
  // GLSL has no pointers, so no other invocation can reach them.
  if (context.is(Language::Glsl)) return;
  const auto first = static_cast<int>(context.unit->threads.front().number);
  for (Global& global : context.globals) {
    if (global.per_thread && global.copies.contains(first))
      end_life(context, place_of(context, global, global.name.span));
  }
}

bool depends_on_the_call(Context& context, const Node& node) {
  for (const Namespace* space = context.scope; node.kind == Node::Kind::Name && !space->is_lasting;
       space = space->parent) {
    const auto found = space->values.find(node.name.last);
    if (found == space->values.end()) continue;
    const auto* const local = std::get_if<Operand>(&found->second);
    return local != nullptr && local->is_place && (local->local == nullptr || !local->local->is_constant);
  }
  return node.kind != Node::Kind::SizeOf && std::ranges::any_of(node.operands, [&](const Node& part) {
           return depends_on_the_call(context, part);
         });
}

}  // namespace fenceline::parse::clike
