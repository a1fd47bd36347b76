#include "translate/thread_writer.hpp"

#include <fmt/format.h>

#include "parse/columns/instructions.hpp"
#include "translate/refusals.hpp"
#include "translate/spelling.hpp"

namespace fenceline::columns {
namespace {

using parse::Function;

/// The first part of the expression that does not have the register.
const Expr* part_without(const Expr& expr, RegisterId id) {
  if (!mentions(expr, id)) return &expr;
  for (const Expr& operand : expr.operands) {
    if (const Expr* const part = part_without(operand, id)) return part;
  }
  return nullptr;
}

class ThreadWriter {
 public:
  ThreadWriter(const Program& program, const Body& body, const ThreadCode& code, Vocabulary vocabulary,
               LocationNames& locations, Cells& cells)
      : program_(program),
        body_(body),
        code_(code),
        vocabulary_(vocabulary),
        locations_(locations),
        cells_(cells) {}

  void run(const std::vector<InstructionLabels>& labels) {
    for (int number = 0; const std::size_t at : code_.jump_targets())
      targets_[at] = fmt::format("L{}", number++);
    for (at_ = 0; at_ <= body_.code.size(); ++at_) {
      if (targets_.contains(at_)) cells_.add(targets_[at_] + ":");
      if (at_ == body_.code.size()) break;
      const std::optional<Operation>& operation = code_.operations[at_];
      if (!operation) continue;
      labels_ = &labels[at_];
      check_sequence(program_, body_, code_, at_, true);
      fence(labels_->leading_fence);
      std::visit([&](const auto& one) { this->write(one); }, *operation);
      fence(labels_->trailing_fence);
    }
  }

 private:
  [[nodiscard]] Span span() const { return body_.code[at_].origin.span; }
  void fence(const std::optional<EventLabel>& label) {
    if (label) cells_.add(spell_fence(*label, vocabulary_));
  }

  /// An access needs its type only if it computes, or if its value may be any: one that nothing has stored,
  /// or one that comes out of thin air, for which a write must depend on a read.
  std::string mnemonic(const Access& access, std::string_view function = {}, bool computes = false) {
    const Cell& cell = *program_.cell_at(access.address.value);
    if (cell.type != access.type) refuse(program_, span(), "an access of another type than its variable's");
    for (const std::optional<EventLabel>& label : {labels_->first, labels_->write}) {
      if (label && label->scope == Scope::None && access.mode.order != Order::Plain)
        refuse(program_, span(), "an atomic whose scope is one thread");
    }
    const bool has_such_type = cell.type != bool_type || vocabulary_ == Vocabulary::Vulkan;
    const bool is_typed =
        (computes && has_such_type) || cell.start == Cell::Start::Any || cell.type == IntType{64, false};
    return spell_access(*labels_, vocabulary_, function) + (is_typed ? type_suffix(access.type) : "");
  }

  std::string stored(const Expr& value, const Access& access) {
    return cells_.operand(parse::convert(value, access.type), span());
  }

  void write(const Assign& assign) { cells_.assign(assign, code_.live[at_ + 1], span()); }

  void write(const Load& load) {
    const std::string& location = locations_.use(load.access.address, span());
    cells_.add_result(mnemonic(load.access), {cells_.name(load.target), location});
  }

  void write(const Store& store) {
    const std::string& location = locations_.use(store.access.address, span());
    const std::string value = stored(store.value, store.access);
    cells_.add(mnemonic(store.access, {}, !store.value.is_constant()), {location, value});
  }

  /// The function of an update that does not compare, and its operand.
  [[nodiscard]] std::pair<parse::Word<Function>, const Expr*> function_of(const Update& update) const {
    const IntType type = update.access.type;
    if (const Expr* const operand = part_without(update.value, update.target)) {
      for (const parse::Word<Function>& word : parse::update_functions) {
        if (parse::compute(word.meaning, type, Expr::of(update.target, type), *operand) == update.value)
          return {word, operand};
      }
    }
    refuse(program_, span(), "this read-modify-write");
  }

  void write(const Update& update) {
    const std::string& location = locations_.use(update.access.address, span());
    if (update.condition) return compare_exchange(update, *update.condition, location);
    const auto [function, operand] = function_of(update);
    const Function meaning = function.meaning;
    const bool is_bitwise =
        (meaning >= Function::And && meaning <= Function::Xor) || meaning == Function::Exchange;
    const std::string value = stored(*operand, update.access);
    const std::string name = mnemonic(update.access, function.name, !is_bitwise || !operand->is_constant());
    if (name.starts_with("red")) return cells_.add(name, {location, value});
    cells_.add_result(name, {cells_.name(update.target), location, value});
  }

  void compare_exchange(const Update& update, const Expr& condition, const std::string& location) {
    const std::string expected = cells_.operand(expected_by(program_, update, condition, span()), span());
    const std::string desired = stored(update.value, update.access);
    const std::string& old = cells_.name(update.target);
    cells_.add_result(mnemonic(update.access, "cas", !update.value.is_constant()),
                      {old, location, expected, desired});
    if (update.succeeded && code_.live[at_ + 1][*update.succeeded])
      cells_.add_result("setp.eq", {cells_.name(*update.succeeded), old, expected});
  }

  void write(const Fence& /*fence*/) {
    if (labels_->first && labels_->first->scope == Scope::None)
      refuse(program_, span(), "a fence whose scope is one thread");
    fence(labels_->first);
  }

  void write(const Barrier& barrier) {
    using Members = Barrier::Members;
    if (barrier.reach() != Scope::Workgroup) refuse(program_, span(), "a warp or subgroup operation");
    if (barrier.result != Barrier::Result::None || !barrier.is_event) refuse(program_, span(), "a vote");
    const bool in_ptx = vocabulary_ == Vocabulary::Ptx;
    if (!in_ptx && (!barrier.waits || barrier.members == Members::Counted))
      refuse(program_, span(), "a barrier that counts threads or does not wait", "Vulkan has none");
    std::vector<std::string> operands = {std::to_string(barrier.name)};
    if (barrier.id) operands.push_back(cells_.operand(*barrier.id, span()));
    if (barrier.quorum) operands.push_back(std::to_string(*barrier.quorum));
    cells_.add(!in_ptx                                     ? spell_control_barrier(labels_->first.value())
               : barrier.members == Members::LiveWorkgroup ? "bar.sync"
                                                           : "bar.cta.sync",
               operands);
  }

  void write(const Jump& jump) {
    if (!code_.goes_straight_on(jump, at_))
      cells_.branch(jump.condition, targets_[code_.landing(jump.target)], span());
  }

  void write(const Assert& assertion) {
    if (assertion.kind == Assert::Kind::Unsupported) refuse_operation(program_, body_.code[at_]);
    cells_.add(assertion.is_incidental ? "assert.count" : "assert",
               {cells_.operand(assertion.condition, span())});
  }

  template <typename Other>
  void write(const Other& /*other*/) const {
    refuse_operation(program_, body_.code[at_]);
  }

  const Program& program_;
  const Body& body_;
  const ThreadCode& code_;
  Vocabulary vocabulary_;
  LocationNames& locations_;
  Cells& cells_;
  /// The label of each instruction that a jump goes to.
  std::map<std::size_t, std::string> targets_;
  std::size_t at_ = 0;
  const InstructionLabels* labels_ = nullptr;
};

}  // namespace

void write_thread(const Program& program, const Body& body, const ThreadCode& code,
                  const std::vector<InstructionLabels>& labels, Vocabulary vocabulary,
                  LocationNames& locations, Cells& cells) {
  ThreadWriter(program, body, code, vocabulary, locations, cells).run(labels);
}

}  // namespace fenceline::columns
