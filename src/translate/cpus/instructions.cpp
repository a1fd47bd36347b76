#include "translate/cpus/instructions.hpp"

namespace fenceline::cpus {

Register Instructions::in_register(const Operand& operand, bool is_wide) {
  if (operand.held) return *operand.held;
  const Register held = temporary();
  move(held, operand, is_wide);
  return held;
}

void Instructions::compare(Relation relation, bool is_wide, Register target, Register left,
                           const Operand& right) {
  const std::string done = new_label();
  move(target, {.constant = 1}, false);
  branch(relation, is_wide, left, right, done);
  move(target, {}, false);
  place(done);
}

void Instructions::select(Register target, bool is_wide, Register test, bool is_test_wide,
                          const Operand& if_true, const Operand& if_false) {
  const std::string done = new_label();
  move(target, if_true, is_wide);
  branch(Relation::Unequal, is_test_wide, test, {}, done);
  move(target, if_false, is_wide);
  place(done);
}

bool Instructions::update(const EventLabel&, Function, IntType, std::optional<Register>, const Operand&,
                          const Place&) {
  return false;
}

void Instructions::compare_exchange(bool, Register, const Operand&, const Operand&, const Place&,
                                    const std::string&) {
  throw InternalError("this CPU compares and exchanges with exclusives");
}

}  // namespace fenceline::cpus
