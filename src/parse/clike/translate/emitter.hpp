#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "program/program.hpp"

namespace fenceline::parse::clike {

/// A place to jump to, before or after it is known.
struct Label {
  std::optional<std::size_t> position;
  std::vector<std::size_t> pending;
};

/// Whether the instruction is one that other threads can notice, or that notices them.
bool is_shared(const Instruction& instruction);

/// Builds the code of one body.
class Emitter {
 public:
  /// Code whose jumps all stay inside it, so that it can be put anywhere, any number of times.
  struct Fragment {
    std::vector<Instruction> code;
    std::size_t origin = 0;
  };

  explicit Emitter(const Source& source) : source_(source) { body_.code.reserve(8); }

  [[nodiscard]] Body& body() { return body_; }
  [[nodiscard]] std::size_t size() const { return body_.code.size(); }
  /// The first of `count` new registers.
  RegisterId add_registers(std::size_t count = 1);

  void emit(Operation operation, Span span);
  void hold_place(Side side, Span statement) { body_.code.push_back(placeholder(side, {statement, calls_})); }
  [[noreturn]] void fail_too_large(Span span) const;
  /// The same value, in a form that later instructions cannot change and that is cheap to repeat.
  Expr snapshot(Expr value, IntType type, Span span);
  void jump(Label& label, Span span, Expr condition = Expr::constant(1));
  /// Jumps or not, as the execution chooses.
  void jump_by_choice(Label& label, Span span);
  void place(Label& label);
  /// Emits nothing for a condition that is constantly true.
  void require(Expr condition, Assert::Kind kind, Span span, std::string_view reason = {});
  /// What breaks the condition is undefined. `reason` follows the code's text in a report.
  void require_defined(Expr condition, Span span, std::string_view reason) {
    require(std::move(condition), Assert::Kind::Undefined, span, reason);
  }
  /// The same, but it is no reason to tell the iterations of a waiting loop apart.
  void require_in_passing(Expr condition, Span span, std::string_view reason);

  void enter_call(Span call) { calls_.insert(calls_.begin(), call); }
  void leave_call() { calls_.erase(calls_.begin()); }
  [[nodiscard]] std::size_t depth() const { return calls_.size(); }

  /// Takes out the instructions from `begin` on.
  Fragment cut(std::size_t begin);
  void paste(const Fragment& fragment);
  /// Pastes a part of it. A jump out of that part goes to `label_at` of its target's index in the fragment.
  void paste_stretch(const Fragment& fragment, std::size_t begin, std::size_t end,
                     const std::function<Label&(std::size_t)>& label_at);
  [[nodiscard]] bool touches_shared(std::size_t begin, std::size_t end) const;

  /// The code from each of `starts` to the next, or to the end, is one operand, and the language gives the
  /// operands no order. Single operations become unsequenced; calls run in any order, but each as a whole.
  /// Unless `are_whole`, two operands that change and use one local outside any call are refused, and so
  /// are operands with more orders than can be tried.
  /// Threads that meet inside the operands run one compiled order, so `common_choice` then makes the choices.
  void forget_order(std::span<const std::size_t> starts, bool are_whole, Span span,
                    const std::function<Expr()>& common_choice);

 private:
  [[nodiscard]] bool is_indivisible(std::size_t position) const;
  /// For each operand, whether it changes a local that another one uses, or the reverse.
  [[nodiscard]] std::vector<bool> find_clashes(std::span<const std::size_t> starts, bool are_whole,
                                               Span span) const;
  [[noreturn]] void fail_unsequenced(Span span) const;
  [[noreturn]] void fail_too_many_orders(Span span) const;
  void mark_unsequenced(std::span<const std::size_t> starts);
  void paste_in_any_order(std::vector<const Fragment*> fragments, Span span);

  const Source& source_;
  Body body_;
  std::vector<Span> calls_;
  /// Set while the orders of operands in which threads meet are written out.
  std::function<Expr()> common_choice_;
};

}  // namespace fenceline::parse::clike
