#include "parse/clike/translate/constants.hpp"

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
  Interpreter(Context& context, Unit& unit, bool has_memory)
      : context_(context), body_(unit.code.body()), registers_(body_.registers), has_memory_(has_memory) {
    if (!unit.stacked.empty()) {
      context.fail(unit.stacked[0].span,
                   "before the threads start, a local cannot be atomic or be pointed to");
    }
  }

  void run() {
    for (std::size_t steps = 0; next_ < body_.code.size(); ++steps) {
      const Instruction& instruction = body_.code[next_++];
      span_ = instruction.origin.span;
      if (steps > limits::constant_steps) {
        context_.fail(span_, "computing this takes more than the limit of {} steps", limits::constant_steps);
      }
      std::visit([&](const auto& operation) { execute(operation); }, instruction.operation);
    }
  }
  [[nodiscard]] Value value(const Expr& expr) const { return expr.evaluate(registers_); }

 private:
  Value& cell(const Access& access) {
    if (!has_memory_) context_.fail(span_, "this is in shared memory, so it is not a constant");
    const Value address = value(access.address);
    if (context_.program.cell_at(address) == nullptr)
      context_.fail(span_, "this address is not a variable's");
    return context_.program.cell_at(address)->initial;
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
    context_.fail(span_, "{} before any thread starts",
                  assertion.kind == Assert::Kind::User             ? "this assertion fails"
                  : assertion.kind == Assert::Kind::DivisionByZero ? "this divides by zero"
                                                                   : "this index is out of bounds");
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
  bool has_memory_;
  std::size_t next_ = 0;
  Span span_;
};

}  // namespace

Operand constant_operand(Context& context, const Node& node, const Type* type) {
  Operand result;
  const auto unit = build_unit(context, {}, [&] {
    result =
        type != nullptr ? scalar_initializer(context, &node, type, node.span) : evaluate_value(context, node);
    if (!result.type->is_scalar()) context.fail(node.span, "expected a constant number");
    result.expr = address_value(context, result);
  });
  Interpreter interpreter(context, *unit, false);
  interpreter.run();
  return make_value(result.type, Expr::constant(interpreter.value(result.expr), result.type->integer),
                    node.span);
}

Value constant(Context& context, const Node& node) {
  const Operand result = constant_operand(context, node);
  if (!result.type->is(Type::Kind::Integer)) context.fail(node.span, "expected a constant number");
  return result.expr.value;
}

const Type* type_of(Context& context, const Node& node) {
  const Type* type = nullptr;
  if (context.unit == nullptr) {
    build_unit(context, {}, [&] { type = evaluate(context, node).type; });
    return type;
  }
  const std::size_t start = context.code().size();
  type = evaluate(context, node).type;
  context.code().cut(start);
  return type;
}

void initialize_global(Context& context, const Global& global) {
  const Node* initializer = global.initializer;
  if (initializer == nullptr && !traits_of(*global.type).has_default) return;
  const Override scope(context.scope, global.scope);
  const Operand place{global.type, Expr::constant(address_of(global.object), long_type), nullptr, true,
                      global.name.span};
  const auto unit = build_unit(context, {}, [&] { initialize(context, place, initializer); });
  Interpreter(context, *unit, true).run();
}

}  // namespace fenceline::parse::clike
