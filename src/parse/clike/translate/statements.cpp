#include "parse/clike/translate/statements.hpp"

#include "parse/clike/builtins/builtins.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/declarations.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/initializers.hpp"
#include "parse/clike/translate/names.hpp"
#include "parse/clike/translate/operators.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/resolve_type.hpp"
#include "parse/clike/translate/sites.hpp"

namespace fenceline::parse::clike {
namespace {

void collect_cases(const Statement& statement, std::vector<const Statement*>& cases) {
  if (statement.kind == Statement::Kind::Case) cases.push_back(&statement);
  if (statement.kind == Statement::Kind::Switch) return;
  for (const Statement& child : statement.children) collect_cases(child, cases);
}

class Statements {
 public:
  Statements(Context& context, const Code& syntax)
      : context_(context), code_(context.code()), frame_(*context.frame), syntax_(syntax) {}

  void run() {
    translate(*syntax_.block, true);
    code_.place(frame_.end);
  }

 private:
  void translate(const Statement& statement, bool in_block) {
    const auto guard = descend(context_, statement.span);
    const std::size_t start = code_.size();
    const bool is_marker =
        statement.kind == Statement::Kind::Label || statement.kind == Statement::Kind::Case;
    if (is_marker) {
      mark(statement);
      for (const Statement& child : statement.children) translate(child, in_block);
    } else if (statement.kind == Statement::Kind::Block || !statement.children.empty()) {
      scoped(statement.span, [&] { compound(statement); });
    } else {
      simple(statement);
    }
    if (!is_marker && statement.kind != Statement::Kind::Block && code_.touches_shared(start, code_.size())) {
      note_statement(context_, statement.span, in_block);
    }
  }

  /// Runs `inside` in a new scope, and then destroys the locals that it declared.
  template <typename Inside>
  void scoped(Span span, const Inside& inside) {
    Namespace names{context_.scope};
    const Override scope(context_.scope, &names);
    const Override end(frame_.block_end, span.end);
    const std::size_t kept = frame_.cleanups.size();
    inside();
    unwind(kept);
    frame_.cleanups.resize(kept);
  }

  void substatement(const Statement& statement) {
    if (statement.kind == Statement::Kind::Block) return translate(statement, false);
    scoped(statement.span, [&] { translate(statement, false); });
  }

  void unwind(std::size_t kept) {
    for (std::size_t i = frame_.cleanups.size(); i-- > kept;) destroy(context_, frame_.cleanups[i].place);
  }

  void simple(const Statement& statement) {
    switch (statement.kind) {
      case Statement::Kind::Expression:
        return discard(context_, *statement.expression);
      case Statement::Kind::Declaration:
        return declare(context_, *statement.declaration);
      case Statement::Kind::Assembly:
        return inline_assembly(context_, statement);
      case Statement::Kind::Goto:
        return go_to(statement);
      case Statement::Kind::Break:
        return leave(frame_.on_break, statement.span, "'break' must be inside a loop or a switch");
      case Statement::Kind::Continue:
        return leave(frame_.on_continue, statement.span, "'continue' must be inside a loop");
      case Statement::Kind::Return:
        return return_from(statement);
      default:
        return;
    }
  }

  void compound(const Statement& statement) {
    if (statement.setup) simple(*statement.setup);
    switch (statement.kind) {
      case Statement::Kind::If:
        return if_else(statement);
      case Statement::Kind::Switch:
        return switch_on(statement);
      case Statement::Kind::While:
      case Statement::Kind::DoWhile:
        return loop(statement);
      case Statement::Kind::ForEach:
        return for_each(statement);
      default:
        for (const Statement& child : statement.children) translate(child, true);
    }
  }

  void test(const Statement& statement, bool when, Label& target) {
    if (statement.declaration) declare(context_, *statement.declaration);
    if (statement.expression) branch(context_, *statement.expression, when, target);
  }

  void if_else(const Statement& statement) {
    Label otherwise;
    Label end;
    test(statement, false, otherwise);
    substatement(statement.children[0]);
    const bool has_else = statement.children.size() > 1;
    if (has_else) code_.jump(end, statement.span);
    code_.place(otherwise);
    if (has_else) substatement(statement.children[1]);
    code_.place(end);
  }

  /// `continue` goes forward to the end of the body, so a loop has one backward target.
  void loop_body(const Statement& statement, Label& end) {
    Label next;
    const Override on_break(frame_.on_break, {&end, frame_.cleanups.size()});
    const Override on_continue(frame_.on_continue, {&next, frame_.cleanups.size()});
    substatement(statement.children[0]);
    code_.place(next);
  }

  void loop(const Statement& statement) {
    Label head;
    Label end;
    code_.place(head);
    const std::size_t kept = frame_.cleanups.size();
    if (statement.kind == Statement::Kind::DoWhile) {
      loop_body(statement, end);
      test(statement, true, head);
    } else {
      test(statement, false, end);
      loop_body(statement, end);
      if (statement.step) discard(context_, *statement.step);
      code_.jump(head, statement.span);
    }
    code_.place(end);
    check_no_cleanups(kept, statement.span);
  }

  void check_no_cleanups(std::size_t kept, Span span) const {
    if (frame_.cleanups.size() > kept) {
      context_.fail(span, "a loop's own variable cannot have a destructor: declare it in the body");
    }
  }

  void for_each(const Statement& statement) {
    const Span span = statement.expression->span;
    const Operand array = pin(context_, evaluate(context_, *statement.expression));
    if (!array.type->is(Type::Kind::Array))
      context_.fail(span, "expected an array, found '{}'", spell(*array.type));
    const Traits traits = traits_of(*array.type);
    const RegisterId index = code_.add_registers();
    const Expr position = Expr::of(index, long_type);
    const auto number = [](std::size_t value) {
      return Expr::constant(static_cast<Value>(value), long_type);
    };
    Label head;
    Label end;
    code_.emit(Assign{index, number(0)}, span);
    code_.place(head);
    code_.jump(end, span, Expr::make(Op::Equal, long_type, position, number(array.type->count)));
    const Operand element =
        part_of(context_, array, array.type->element,
                Expr::make(Op::Multiply, long_type, position, number(traits.cells / array.type->count)));
    const Declarator& variable = statement.declaration->declarators[0];
    const Type* type =
        apply_declarator(context_, resolve_type(context_, statement.declaration->specifiers), variable);
    type = deduce_from(context_, type, element.type);
    check_complete(context_, *type, variable.name.span);
    if (type->is(Type::Kind::Reference)) {
      add_value(context_, variable.name, bind_reference(context_, *type, element, &variable));
    } else {
      initialize_from(context_, declare_local(context_, &variable, variable.name, type), element);
    }
    loop_body(statement, end);
    code_.emit(Assign{index, Expr::make(Op::Add, long_type, position, number(1))}, span);
    code_.jump(head, statement.span);
    code_.place(end);
  }

  void switch_on(const Statement& statement) {
    if (statement.declaration) declare(context_, *statement.declaration);
    const Operand value = pin(context_, to_integer(context_, evaluate(context_, *statement.expression)));
    const IntType type = common_type(value.type->integer);
    std::vector<const Statement*> cases;
    collect_cases(statement.children[0], cases);
    Label end;
    Label* fallback = &end;
    std::set<Value> seen;
    for (const Statement* option : cases) {
      Label& label = frame_.cases[option];
      if (!option->expression) {
        fallback = &label;
        continue;
      }
      const Span span = option->expression->span;
      const Operand wanted = make_constant(constant(context_, *option->expression), span, type);
      if (!seen.insert(wanted.expr.value).second) context_.fail(span, "this case appears twice");
      code_.jump(label, span, arithmetic(context_, "==", value, wanted, span).expr);
    }
    code_.jump(*fallback, statement.expression->span);
    const Override on_break(frame_.on_break, {&end, frame_.cleanups.size()});
    substatement(statement.children[0]);
    code_.place(end);
  }

  void mark(const Statement& statement) {
    if (statement.kind == Statement::Kind::Label) return code_.place(frame_.labels[statement.label]);
    const auto found = frame_.cases.find(&statement);
    if (found == frame_.cases.end())
      context_.fail(statement.span, "'{}' must be inside a switch", statement.label);
    code_.place(found->second);
  }

  void go_to(const Statement& statement) {
    const auto target = syntax_.labels.find(statement.label);
    if (target == syntax_.labels.end())
      context_.fail(statement.span, "there is no label '{}'", statement.label);
    const std::uint32_t position = target->second.begin;
    const auto outlives = [&](const Frame::Cleanup& cleanup) {
      return cleanup.life.begin <= position && position < cleanup.life.end;
    };
    unwind(std::ranges::count_if(frame_.cleanups, outlives));
    code_.jump(frame_.labels[statement.label], statement.span);
  }

  void leave(Frame::Exit exit, Span span, std::string_view complaint) {
    if (exit.label == nullptr) context_.fail(span, "{}", complaint);
    unwind(exit.kept);
    code_.jump(*exit.label, span);
  }

  void return_from(const Statement& statement) {
    const bool is_last = &statement == &syntax_.block->children.back();
    if (statement.expression) give_result(*statement.expression, is_last && syntax_.returns == 1);
    if (!is_last) leave({&frame_.end, 0}, statement.span, {});
  }

  /// The result of a function's only `return` needs no variable, so it stays a constant if it is one.
  void give_result(const Node& node, bool is_only) {
    const Type* type = frame_.result_type = deduce(context_, frame_.result_type, &node);
    if (type->is(Type::Kind::Void)) return discard(context_, node);
    check_complete(context_, *type, node.span);
    if (traits_of(*type).has_destructor || traits_of(*type).has_atomic) {
      context_.fail(node.span, "returning a '{}' is not supported: pass one by reference", spell(*type));
    }
    const bool is_reference = type->is(Type::Kind::Reference);
    if (is_only && (is_reference || type->is_scalar())) {
      frame_.result = is_reference ? pointer_to(context_, bind_reference(context_, *type, node))
                                   : pin(context_, scalar_initializer(context_, &node, type, node.span));
      return;
    }
    if (!frame_.result) frame_.result = allocate(context_, frame_.syntax, type, "result", node.span);
    initialize(context_, *frame_.result, &node);
  }

  Context& context_;
  Emitter& code_;
  Frame& frame_;
  const Code& syntax_;
};

}  // namespace

void translate_code(Context& context, const Code& code) { Statements(context, code).run(); }

}  // namespace fenceline::parse::clike
