// Which variable or parameter an address comes from, by one pass over the text.
//
// It decides the types by which findings name the elements of an array, and which parameters of a kernel with
// no host code get a buffer. It never changes what an instruction does.

#include "ptx/translation.hpp"

namespace fenceline::ptx {

Usage* Translation::origin(const Operand& operand) {
  const Named name = resolve(*statement_->scope, operand.name, operand.span);
  if (name.symbol == nullptr || name.symbol->space == Space::Parameter) return nullptr;
  return name.symbol->space == Space::Register ? origins_[name] : &loader.usages[{name.symbol, 0}];
}

Usage* Translation::parameter_usage(const Operand& address, std::uint64_t offset) {
  const Named name = resolve(*statement_->scope, address.name, address.span);
  const Symbol* const parameter =
      kernel_parameters_.contains(name.symbol) ? name.symbol : parameter_addresses_[name];
  return parameter != nullptr ? &loader.usages[{parameter, address.number + offset}] : nullptr;
}

void Translation::set_origin(const Operand& operand, Usage* usage) {
  if (usage != nullptr && !usage->is_number && operand.kind == Operand::Kind::Name && !operand.is_sink())
    origins_[named(operand)] = usage;
}

void Translation::copy_origin(const Operand& target, const Operand& source) {
  set_origin(target, origin(source));
  const Named name = resolve(*statement_->scope, source.name, source.span);
  const Symbol* const parameter =
      kernel_parameters_.contains(name.symbol) ? name.symbol : parameter_addresses_[name];
  if (parameter != nullptr && target.kind == Operand::Kind::Name && !target.is_sink() && source.number == 0)
    parameter_addresses_[named(target)] = parameter;
}

}  // namespace fenceline::ptx
