#include "parse/clike/translate/statements.hpp"

#include "parse/clike/builtins/builtins.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/convergence.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/declarations.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/initializers.hpp"
#include "parse/clike/translate/names.hpp"
#include "parse/clike/translate/operators.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/resolve_type.hpp"
#include "parse/clike/translate/results.hpp"
#include "parse/clike/translate/sites.hpp"

namespace fenceline::parse::clike {
namespace {

void collect_cases(const Statement& statement, std::vector<const Statement*>& cases) {
  if (statement.kind == Statement::Kind::Case) cases.push_back(&statement);
  if (statement.kind == Statement::Kind::Switch) return;
  for (const Statement& child : statement.children) collect_cases(child, cases);
  for (const Statement& arm : statement.else_ifs) collect_cases(arm, cases);
}

class Statements {
 public:
  Statements(Context& context, const Code& syntax)
      : context_(context), code_(context.code()), frame_(*context.frame), syntax_(syntax) {}

  void run() {
    translate(*syntax_.block, false);
    const std::vector<Statement>& body = syntax_.block->children;
    const Span last_brace{syntax_.block->span.end - 1, syntax_.block->span.end};
    if (body.empty() || body.back().kind != Statement::Kind::Return) give_no_result(context_, last_brace);
    code_.place(frame_.end);
  }

 private:
  void translate(const Statement& statement, bool in_block) {
    const auto guard = descend(context_, statement.span);
    const std::size_t start = code_.size();
    const std::size_t temporaries = context_.unit->temporaries.size();
    const bool is_marker =
        statement.kind == Statement::Kind::Label || statement.kind == Statement::Kind::Case;
    if (!is_marker) hold_place(context_, statement, in_block, Side::Before);
    if (is_marker) {
      mark(statement);
      for (const Statement& child : statement.children) translate(child, in_block);
    } else if (statement.kind == Statement::Kind::Block || !statement.children.empty()) {
      scoped(statement.span, [&] { compound(statement); });
    } else {
      simple(statement);
    }
    end_temporaries(context_, temporaries);
    if (is_marker) return;
    if (statement.kind != Statement::Kind::Block && code_.touches_shared(start, code_.size()))
      note_statement(context_, statement.span, in_block);
    hold_place(context_, statement, in_block, Side::After);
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
    for (; frame_.cleanups.size() > kept; frame_.cleanups.pop_back()) retire(frame_.cleanups.back().place);
  }

  void substatement(const Statement& statement) {
    if (statement.kind == Statement::Kind::Block) return translate(statement, false);
    scoped(statement.span, [&] { translate(statement, false); });
  }

  void unwind(std::size_t kept) {
    for (std::size_t i = frame_.cleanups.size(); i-- > kept;) {
      const Operand& place = frame_.cleanups[i].place;
      if (!place.is_place) continue;
      destroy(context_, place);
      end_life(context_, place);
    }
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
        if (way_) code_.emit(Assign{*way_, Expr::constant(statement.span.begin)}, statement.span);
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
    Label end;
    const bool has_else = statement.children.size() > 1;
    const std::size_t count = statement.else_ifs.size();
    // Each `else if` is a statement inside the one before it, so each has an end of its own.
    std::vector<Label> arm_ends(count);
    // The arms from `unnoted` on have touched no shared memory so far.
    std::size_t unnoted = 0;
    const auto note_arms = [&](std::size_t start, std::size_t arms) {
      for (const bool touches = code_.touches_shared(start, code_.size()); touches && unnoted < arms;
           ++unnoted)
        note_statement(context_, statement.else_ifs[unnoted].span, false);
    };
    for (std::size_t i = 0; i <= count; ++i) {
      const Statement& arm = i == 0 ? statement : statement.else_ifs[i - 1];
      const std::size_t start = code_.size();
      Label otherwise;
      if (i > 0) hold_place(context_, arm, false, Side::Before);
      test(arm, false, otherwise);
      substatement(arm.children[0]);
      if (has_else || i < count) code_.jump(i == 0 ? end : arm_ends[i - 1], arm.span);
      code_.place(otherwise);
      note_arms(start, i);
    }
    const std::size_t start = code_.size();
    if (has_else) substatement(statement.children[1]);
    note_arms(start, count);
    for (std::size_t i = count; i-- > 0;) {
      code_.place(arm_ends[i]);
      hold_place(context_, statement.else_ifs[i], false, Side::After);
    }
    code_.place(end);
  }

  /// `continue` goes forward to the end of the body, so a loop has one backward target.
  void loop_body(const Statement& statement, Label& end, Convergence& lanes) {
    Label next;
    const Override way(way_, lanes.is_tracked() ? std::optional(code_.add_registers()) : std::nullopt);
    const Override on_break(frame_.on_break, {&end, frame_.cleanups.size()});
    const Override on_continue(frame_.on_continue, {&next, frame_.cleanups.size()});
    substatement(statement.children[0]);
    if (way_) code_.emit(Assign{*way_, Expr::constant(0)}, statement.span);
    code_.place(next);
    if (way_) lanes.part_by(make_integer(int_type, Expr::of(*way_), statement.span));
  }

  void loop(const Statement& statement) {
    Label head;
    Label end;
    Convergence lanes(context_, statement);
    code_.place(head);
    // GLSL's barriers meet by the iteration of each loop, so no two loops may start at one instruction.
    if (context_.is(Language::Glsl)) code_.emit(Assign{code_.add_registers(), Expr()}, statement.span);
    const std::size_t kept = frame_.cleanups.size();
    if (statement.kind == Statement::Kind::DoWhile) {
      loop_body(statement, end, lanes);
      test(statement, true, head);
    } else {
      test(statement, false, end);
      loop_body(statement, end, lanes);
      if (statement.step) discard(context_, *statement.step);
      code_.jump(head, statement.span);
    }
    code_.place(end);
    lanes.finish();
    check_no_cleanups(kept, statement.span);
  }

  void check_no_cleanups(std::size_t kept, Span span) const {
    const auto has_destructor = [](const Frame::Cleanup& local) {
      return local.place.is_place && traits_of(*local.place.type).has_destructor;
    };
    if (std::ranges::any_of(std::span(frame_.cleanups).subspan(kept), has_destructor)) {
      context_.fail(span, "a loop's own variable cannot have a destructor: declare it in the body");
    }
  }

  void for_each(const Statement& statement) {
    const Span span = statement.expression->span;
    const Operand array = pin(context_, evaluate(context_, *statement.expression));
    if (!array.type->is(Type::Kind::Array))
      context_.fail(span, "expected an array, found '{}'", spell(*array.type));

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
    Operand element = element_of(context_, array, position);
    element.category = Category::Named;
    const Declarator& variable = statement.declaration->declarators[0];
    const Type* type =
        apply_declarator(context_, resolve_type(context_, statement.declaration->specifiers), variable);
    type = deduce_from(context_, type, element.type);
    check_complete(context_, *type, variable.name.span);
    if (type->is(Type::Kind::Reference)) {
      declare_reference(context_, variable.name, bind_reference(context_, *type, element, &variable));
    } else {
      initialize_from(context_, declare_local(context_, &variable, variable.name, type), element);
    }
    if (!type->is(Type::Kind::Reference) && traits_of(*type).has_destructor)
      context_.fail(variable.name.span, "a loop's own variable cannot have a destructor: take a reference");
    Convergence lanes(context_, statement);
    loop_body(statement, end, lanes);
    code_.emit(Assign{index, Expr::make(Op::Add, long_type, position, number(1))}, span);
    code_.jump(head, statement.span);
    code_.place(end);
  }

  void switch_on(const Statement& statement) {
    if (statement.declaration) declare(context_, *statement.declaration);
    const Operand value = pin(context_, to_integer(context_, evaluate(context_, *statement.expression)));
    const IntType type = common_type(value.type->integer);
    Convergence lanes(context_, statement);
    lanes.part_by(value);
    std::vector<const Statement*> cases;
    collect_cases(statement.children[0], cases);
    Label end;
    Label* fallback = &end;
    std::set<Value> seen;
    for (const Statement* option : cases) {
      Label& label = frame_.cases[option];
      if (!option->expression) {
        if (fallback != &end) context_.fail(option->span, "this switch has 'default' twice");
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
    lanes.finish();
  }

  void mark(const Statement& statement) {
    if (statement.kind == Statement::Kind::Label) {
      if (!frame_.cleanups.empty()) frame_.label_needs[statement.label] = frame_.cleanups.back().life;
      return arrive(frame_.labels[statement.label], statement);
    }
    const auto found = frame_.cases.find(&statement);
    if (found == frame_.cases.end())
      context_.fail(statement.span, "'{}' must be inside a switch", statement.label);
    arrive(found->second, statement);
  }

  /// Places the label. The locals whose declarations a jump to it skips can no longer be named.
  void arrive(Label& label, const Statement& statement) {
    for (auto local = frame_.cleanups.rbegin(); local != frame_.cleanups.rend() && !label.pending.empty();
         ++local) {
      if (local->symbol == nullptr) continue;
      if (local->position <= label.pending.front() || context_.is_herd) break;
      if (statement.kind == Statement::Kind::Case && std::holds_alternative<Skipped>(*local->symbol)) break;
      if (local->place.is_place && traits_of(*local->place.type).has_destructor)
        context_.fail(statement.span,
                      "a jump to here goes past the declaration of a variable with a destructor");
      *local->symbol = Skipped{};
    }
    code_.place(label);
  }

  void go_to(const Statement& statement) {
    const auto target = syntax_.labels.find(statement.label);
    if (target == syntax_.labels.end())
      context_.fail(statement.span, "there is no label '{}'", statement.label);
    const auto includes = [](Span life, Span point) {
      return life.begin <= point.begin && point.begin < life.end;
    };
    const auto needs = frame_.label_needs.find(statement.label);
    if (needs != frame_.label_needs.end() && !includes(needs->second, statement.span))
      context_.fail(statement.span, "this jumps into a block, past a declaration, which is not supported");
    const auto first_to_die = std::ranges::partition_point(
        frame_.cleanups, [&](const Frame::Cleanup& local) { return includes(local.life, target->second); });
    unwind(first_to_die - frame_.cleanups.begin());
    code_.jump(frame_.labels[statement.label], statement.span);
  }

  void leave(Frame::Exit exit, Span span, std::string_view complaint) {
    if (exit.label == nullptr) context_.fail(span, "{}", complaint);
    unwind(exit.kept);
    code_.jump(*exit.label, span);
  }

  void return_from(const Statement& statement) {
    const bool is_last = &statement == &syntax_.block->children.back();
    const std::size_t temporaries = context_.unit->temporaries.size();
    statement.expression ? give_result(context_, *statement.expression, is_last && syntax_.returns == 1)
                         : give_no_result(context_, statement.span);
    end_temporaries(context_, temporaries);
    if (!is_last) leave({&frame_.end, 0}, statement.span, {});
  }

  Context& context_;
  Emitter& code_;
  Frame& frame_;
  const Code& syntax_;
  /// Tells by which `continue` the body of the innermost loop is left, if its `Convergence` matters.
  std::optional<RegisterId> way_;
};

}  // namespace

void translate_code(Context& context, const Code& code) { Statements(context, code).run(); }

}  // namespace fenceline::parse::clike
