#include "parse/clike/translate/constants.hpp"

#include <fenceline/error.hpp>

#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/initializers.hpp"
#include "parse/clike/translate/places.hpp"
#include "support/limits.hpp"

namespace fenceline::parse::clike {
namespace {

/// Runs a unit alone, in program order.
class Interpreter {
 public:
  /// It may use the objects for which `may_use` holds.
  Interpreter(Context& context, Unit& unit, Span whole, std::function<bool(std::size_t)> may_use)
      : context_(context),
        body_(unit.code.body()),
        registers_(body_.registers),
        may_use_(std::move(may_use)),
        span_(whole) {
    if (!unit.stacked.empty()) {
      context.fail(unit.stacked[0].span,
                   "before the threads start, a local cannot be atomic or be pointed to");
    }
  }

  void run() {
    for (std::size_t steps = 0; next_ < body_.code.size(); ++steps) {
      const Instruction& instruction = body_.code[next_++];
      span_ = instruction.origin.span;
      if (steps >= limits::constant_steps) {
        context_.fail(span_, "computing this takes more than the limit of {} steps", limits::constant_steps);
      }
      std::visit([&](const auto& operation) { execute(operation); }, instruction.operation);
    }
  }
  [[nodiscard]] Value value(const Expr& expr) const {
    // The address of a local in memory is in a register of its thread.
    expr.for_each_register([&](RegisterId id) {
      if (id >= registers_.size()) context_.fail(span_, "this is not a constant");
    });
    return expr.evaluate(registers_);
  }

 private:
  Value& cell(const Access& access) {
    const Value address = value(access.address);
    Cell* const found = context_.program.cell_at(address);
    if (found == nullptr) context_.fail(span_, "this address is not a variable's");
    if (found->start != Cell::Start::Given && context_.is(Language::Glsl)) {
      context_.fail(span_,
                    "this may have any value, since the host sets it or nothing does: to check one value, "
                    "declare it as a plain 'const'");
    }
    if (!may_use_(object_of(address)) || found->start != Cell::Start::Given)
      context_.fail(span_, "this is in shared memory, so it is not a constant");
    if (found->type.bits != access.type.bits)
      context_.fail(span_, "this access has another size than its variable, which is not supported");
    return found->initial;
  }
  void store(const Access& access, const Expr& written) {
    Value& initial = cell(access);
    initial = wrap(value(written), context_.program.cell_at(value(access.address))->type);
  }

  void execute(const Assign& assign) { registers_[assign.target] = value(assign.value); }
  void execute(const Load& load) { registers_[load.target] = wrap(cell(load.access), load.access.type); }
  void execute(const Store& operation) { store(operation.access, operation.value); }
  void execute(const Update& update) {
    execute(Load{update.target, update.access});
    const bool succeeds = !update.condition || value(*update.condition) != 0;
    if (succeeds) store(update.access, update.value);
    if (update.succeeded) registers_[*update.succeeded] = succeeds ? 1 : 0;
  }
  void execute(const Jump& jump) {
    if (value(jump.condition) != 0) next_ = jump.target;
  }
  void execute(const Assert& assertion) {
    if (value(assertion.condition) != 0) return;
    if (assertion.kind == Assert::Kind::Unsupported) context_.fail(span_, "{}", assertion.reason);
    if (assertion.kind == Assert::Kind::Undefined)
      context_.fail(span_, "this {}, before any thread starts", assertion.reason);
    context_.fail(span_, "{} before any thread starts",
                  assertion.kind == Assert::Kind::User             ? "this assertion fails"
                  : assertion.kind == Assert::Kind::DivisionByZero ? "this divides by zero"
                                                                   : "this index is out of bounds");
  }
  void execute(const Choose& choose) {
    context_.fail(span_, "{}, and before the threads start that is not supported",
                  choose.kind == Choose::Kind::Either ? "the order of these operands is not fixed"
                                                      : "this has no fixed value");
  }
  template <typename Other>
  void execute(const Other& /*operation*/) {
    if (std::is_same_v<Other, Barrier> || std::is_same_v<Other, Wait>) {
      context_.fail(span_, "only a thread can wait for others");
    }
  }

  Context& context_;
  const Body& body_;
  std::vector<Value> registers_;
  std::function<bool(std::size_t)> may_use_;
  std::size_t next_ = 0;
  Span span_;
};

/// Thrown where an initialiser turns out to need more than constants.
struct NeedsVariables {};

void run_initializer(Context& context, const Global& global, std::function<bool(std::size_t)> may_use) {
  if (global.initializer == nullptr && !traits_of(*global.type).has_default) return;
  const Override initializing(context.initializing, &global);
  Frame outside;
  const Override frame(context.frame, &outside);
  const Override scope(context.scope, global.scope);
  const Operand place{global.type, Expr::constant(address_of(global.object, global.offset), long_type),
                      nullptr, true, global.name.span};
  const auto unit = build_unit(context, {}, [&] { initialize(context, place, global.initializer); });
  Interpreter(context, *unit, global.name.span, std::move(may_use)).run();
}

}  // namespace

Operand constant_operand(Context& context, const Node& node, const Type* type) {
  Operand result;
  const auto unit = build_unit(context, {}, [&] {
    result =
        type != nullptr ? scalar_initializer(context, &node, type, node.span) : evaluate_value(context, node);
    if (!result.type->is_scalar()) context.fail(node.span, "expected a constant number");
    result.expr = address_value(context, result);
  });
  Interpreter interpreter(context, *unit, node.span,
                          [&](std::size_t object) { return context.constant_objects.contains(object); });
  interpreter.run();
  return make_value(result.type, Expr::constant(interpreter.value(result.expr), result.type->integer),
                    node.span);
}

Value constant(Context& context, const Node& node) {
  const Operand result = constant_operand(context, node);
  if (!result.type->is(Type::Kind::Integer)) context.fail(node.span, "expected a constant number");
  return result.expr.value;
}

Operand describe(Context& context, const Node& node, bool as_place) {
  Operand result;
  const auto translate = [&] {
    Unit& unit = *context.unit;
    const Override only_types(unit.wants_only_types, true);
    const std::size_t start = unit.code.size();
    const std::size_t stacked = unit.stacked.size();
    const std::size_t temporaries = unit.temporaries.size();
    result = as_place ? evaluate_place(context, node) : evaluate(context, node);
    unit.code.cut(start);
    unit.stacked.resize(stacked);
    unit.temporaries.resize(temporaries);
  };
  context.unit != nullptr ? translate() : void(build_unit(context, {}, translate));
  result.local = nullptr;
  return result;
}

const Type* type_of(Context& context, const Node& node) { return describe(context, node).type; }

void initialize_global(Context& context, const Global& global) {
  run_initializer(context, global, [](std::size_t) { return true; });
}

bool initialize_with_constants(Context& context, const Global& global) {
  const std::vector<Cell> before = context.program.objects[global.object].cells;
  const auto give_up = [&] {
    context.program.objects[global.object].cells = before;
    return false;
  };
  try {
    run_initializer(context, global, [&](std::size_t object) {
      if (object != global.object && !context.constant_objects.contains(object)) throw NeedsVariables{};
      return true;
    });
  } catch (const NeedsVariables&) {
    return give_up();
  } catch (const Error&) {
    // If the code itself is at fault, it fails again when it is translated in the other way.
    return give_up();
  }
  const Type* element = global.type;
  while (element->is(Type::Kind::Array) && !element->qualifiers.is_const) element = element->element;
  if (element->qualifiers.is_const && !traits_of(*element).has_atomic && !element->is(Type::Kind::Record) &&
      global.initializer != nullptr) {
    context.constant_objects.insert(global.object);
  }
  return true;
}

}  // namespace fenceline::parse::clike
