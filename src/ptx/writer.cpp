#include <fmt/format.h>

#include "ptx/translation.hpp"

namespace fenceline::ptx {

Register Writer::extend(Register value, DataType type) {
  return type.is_signed() ? apply(Opcode::Cast, value, 0, {static_cast<std::uint8_t>(type.bits), true})
                          : value;
}

Register Writer::less(Register a, Register b, DataType type) {
  const Register left = extend(a, type);
  return apply(Opcode::Less, left, extend(b, type), {64, type.is_signed()});
}

Register Writer::extreme(bool is_maximum, Register a, Register b, DataType type) {
  return select(less(a, b, type), is_maximum ? b : a, is_maximum ? a : b);
}

Register Writer::saturate(Register number, DataType type) {
  const std::uint64_t most = ones(type.bits - (type.is_signed() ? 1 : 0));
  number = extreme(true, number, constant(type.is_signed() ? ~most : 0), signed_type(64));
  return type.bits == 64 ? number : cut(extreme(false, number, constant(most), signed_type(64)), type.bits);
}

Register Writer::piece(Register whole, unsigned index, unsigned bits) {
  return cut(with(Opcode::ShiftRight, whole, std::uint64_t{index} * bits), bits);
}

Register Writer::join(const Registers& pieces, unsigned bits) {
  Register whole = constant(0);
  for (std::size_t at = 0; at < pieces.size(); ++at)
    whole = apply(Opcode::Or, whole, with(Opcode::ShiftLeft, pieces[at], at * bits));
  return whole;
}

Registers Writer::call(machine::Builtin builtin, Registers arguments, std::size_t results) {
  assemble::Step& step =
      emit({.op = Opcode::Call, .a = constant(machine::address_of_routine(loader.routine_of(builtin)))});
  step.arguments = std::move(arguments);
  step.gives_set_values = builtin != machine::Builtin::Compute && builtin != machine::Builtin::Meet;
  while (step.results.size() < results) step.results.push_back(fresh());
  return step.results;
}

void Writer::start(machine::Builtin builtin, const std::string& name, Registers arguments,
                   const std::function<void(Writer&, const Registers&)>& write) {
  assemble::Body body;
  Writer later(loader, body);
  later.place = place;
  later.enter(later.add_block());
  while (body.parameters.size() < arguments.size()) body.parameters.push_back(later.fresh());
  body.unchecked_parameters = body.parameters;
  write(later, body.parameters);
  later.emit({.op = Opcode::Return});
  arguments.insert(arguments.begin(),
                   constant(machine::address_of_routine(loader.add_root(name, std::move(body)))));
  call(builtin, std::move(arguments));
}

Register Writer::evaluate(machine::GpuProgram::Function function, const Registers& operands) {
  Registers arguments = {constant(loader.add_function(std::move(function)))};
  arguments.insert(arguments.end(), operands.begin(), operands.end());
  return call(machine::Builtin::Compute, std::move(arguments), 1).front();
}

void Writer::when(Register condition, const std::function<void()>& write) {
  if (value_of(condition) == 0) return;
  const BlockId inside = add_block();
  const BlockId after = add_block();
  branch(condition, 0, after, inside);
  enter(inside);
  write();
  jump(after);
  enter(after);
}

void Writer::forbid(Register fault, FailureKind kind, const std::string& reason) {
  when(fault, [&] {
    fail(kind, reason);
    enter(add_block());
  });
}

void Writer::require_alignment(Register address, unsigned bytes) {
  forbid(with(Opcode::And, address, bytes - 1), FailureKind::Memory,
         fmt::format("accesses {0} bytes at an address that is not a multiple of {0}", bytes));
}

Register Writer::load(Register address, unsigned bits, std::optional<machine::LabelId> label) {
  return emit({.op = Opcode::Load,
               .type = unsigned_of(bits),
               .label = label.value_or(machine::program_label(Opcode::Load, Order::Plain)),
               .target = fresh(),
               .a = address})
      .target;
}

void Writer::store(Register address, Register value, unsigned bits, std::optional<machine::LabelId> label) {
  emit({.op = Opcode::Store,
        .type = unsigned_of(bits),
        .label = label.value_or(machine::program_label(Opcode::Store, Order::Plain)),
        .a = address,
        .b = value});
}

Register Writer::update(Register address, unsigned bits, const machine::GpuOperation& operation,
                        const std::function<Register(Register)>& change) {
  const machine::LabelId label = loader.program.label_of(operation);
  const Register old = fresh();
  emit({.op = Opcode::Update, .type = unsigned_of(bits), .label = label, .target = old, .a = address});
  const Register changed = change(old);
  emit({.op = Opcode::FinishUpdate,
        .type = unsigned_of(bits),
        .label = label,
        .a = address,
        .b = changed,
        .c = old});
  return old;
}

}  // namespace fenceline::ptx
