// What an operand stands for: a register, a number, or an address.
//
// A generic address is the machine's own. So is one of global, constant, local or parameter memory. One of
// shared memory is the low half of the generic one.

#include <fmt/format.h>

#include <bit>

#include "ptx/names.hpp"
#include "ptx/translation.hpp"

namespace fenceline::ptx {
namespace {

constexpr auto components = std::to_array<Word<unsigned>>(
    {{"x", 0}, {"y", 1}, {"z", 2}, {"w", 3}, {"r", 0}, {"g", 1}, {"b", 2}, {"a", 3}});
constexpr std::uint64_t largest_passed = 32'768;

bool is_register(const Symbol* symbol) {
  return symbol != nullptr && symbol->kind == Symbol::Kind::Variable && symbol->space == Space::Register;
}

/// A `.b128` is kept as a vector of two.
unsigned length_of(const Symbol& symbol) { return symbol.type.bits > 64 ? 2 : symbol.length; }
DataType element_type(const Symbol& symbol) { return symbol.type.bits > 64 ? bits_type(64) : symbol.type; }

Operand operand_for(const Symbol& symbol) {
  return {.kind = Operand::Kind::Name, .span = symbol.span, .name = symbol.name};
}

template <typename Visit>
void for_each_chunk(const Symbol& variable, Visit visit) {
  for (std::uint64_t at = 0, size = 0; at < variable.size; at += size) {
    size = std::bit_floor(std::min<std::uint64_t>(variable.size - at, 8));
    visit(at, static_cast<unsigned>(8 * size));
  }
}

}  // namespace

Named Translation::named(const Operand& operand) const {
  if (operand.name.empty()) fail(operand.span, "expected a name");
  // Outside any statement, it is a parameter of the function itself.
  for (const auto* const all : {&function.results, &function.parameters}) {
    const auto own = std::ranges::lower_bound(*all, operand.span, {}, &Symbol::span);
    if (own != all->end() && (*own)->span == operand.span) return {*own};
  }
  const Named found = resolve(*statement_->scope, operand.name, operand.span);
  if (found.symbol == nullptr) fail(operand.span, fmt::format("'{}' is not declared", operand.name));
  return found;
}

std::pair<Register, unsigned> Translation::register_of(const Operand& operand, Named name) {
  if (!is_register(name.symbol) || operand.kind != Operand::Kind::Name)
    fail(operand.span, "expected a register");
  const unsigned length = length_of(*name.symbol);
  const std::optional<unsigned> element = look_up(components, operand.component);
  if (length == 1 ? !operand.component.empty() : element.value_or(length) >= length) {
    fail(operand.span, length == 1 ? fmt::format("'{}' is no vector", operand.name)
                                   : fmt::format("expected one element of '{}'", operand.name));
  }
  const unsigned bits = element_type(*name.symbol).width();
  const auto [entry, is_new] = registers_.try_emplace({name, element.value_or(0)});
  if (is_new) {
    entry->second = at_start([&] {
      const Register made = out.fresh();
      out.move(made, out.cut(unset, bits));
      return made;
    });
  }
  return {entry->second, bits};
}

Register Translation::read(const Operand& operand, DataType type) {
  if (operand.is_number()) return out.constant(operand.bits_as(type));
  if (operand.name.empty() || operand.prefix == '-' || (operand.prefix == '!' && type != pred))
    fail(operand.span, "expected a register or a number");
  const unsigned bits = type.width();
  if (const std::optional<Register> value = statement_ != nullptr ? special_register(operand) : std::nullopt)
    return out.cut(*value, bits);
  const Named name = named(operand);
  if (!is_register(name.symbol)) return read_symbol(operand, *name.symbol, bits);
  const auto [id, own_bits] = register_of(operand, name);
  if (own_bits < bits || (bits == 1) != (own_bits == 1)) {
    fail(operand.span,
         bits == 1 ? fmt::format("'{}' is no predicate", operand.name)
                   : fmt::format("'{}' has fewer than the {} bits that are read", operand.name, bits));
  }
  const Register value =
      out.with(Opcode::Add, own_bits == bits ? id : out.cut(id, bits), operand.number & ones(bits), bits);
  return operand.prefix == '!' ? out.negation(value) : value;
}

Register Translation::read_symbol(const Operand& operand, const Symbol& symbol, unsigned bits) {
  if (symbol.kind != Symbol::Kind::Variable && symbol.function == nullptr)
    refuse(fmt::format("'{}' is no variable and no function", operand.name));
  if (bits < (symbol.space == Space::Shared ? 32 : 64))
    refuse("only an address of shared memory fits into 32 bits");
  if (symbol.function != nullptr)
    return out.constant(machine::address_of_routine(loader.routine_of(*symbol.function, true)));
  Register address = out.offset(address_of(symbol), operand.number);
  if (operand.kind == Operand::Kind::Element) {
    const Operand& index = operand.items.front();
    const DataType type = index.is_number() ? u64 : signed_type(register_of(index, named(index)).second);
    const Register distance = out.with(Opcode::Multiply, out.extend(read(index, type), type),
                                       std::uint64_t{symbol.type.bytes()} * symbol.length);
    address = out.apply(Opcode::Add, address, distance);
  }
  return out.cut(address, bits);
}

void Translation::write(const Operand& operand, Register value, DataType type) {
  if (operand.is_sink()) return;
  if (operand.name.empty() || operand.prefix != '\0' || operand.number != 0)
    fail(operand.span, "expected a register");
  const Named name = named(operand);
  const auto [id, bits] = register_of(operand, name);
  if (bits < type.width() || (bits == 1) != (type == pred)) {
    fail(operand.span, type == pred ? fmt::format("'{}' is no predicate", operand.name)
                                    : fmt::format("'{}' has fewer than the {} bits that are written",
                                                  operand.name, type.width()));
  }
  writes_.emplace_back(
      id, bits > type.width() && type.count == 1 ? out.cut(out.extend(value, type), bits) : value);
}

void Translation::write_pair(Register value, DataType type, Register truth) {
  const Operand& target = (*this)[0];
  if (target.kind != Operand::Kind::Pair) return write(value, type);
  write(target.items[0], value, type);
  write(target.items[1], truth, pred);
}

std::vector<Operand> Translation::elements(const Operand& operand, unsigned length) const {
  if (operand.kind == Operand::Kind::Vector && operand.items.size() == length) return operand.items;
  std::vector<Operand> all(length, operand);
  if (length == 1 || operand.is_sink()) return all;
  const Symbol* const symbol = operand.kind == Operand::Kind::Name ? named(operand).symbol : nullptr;
  if (!is_register(symbol) || length_of(*symbol) != length || length > 4)
    fail(operand.span, fmt::format("expected a vector of {} elements", length));
  for (unsigned at = 0; at < length; ++at) all[at].component = components[at].text;
  return all;
}

Register Translation::address_of(const Symbol& variable) {
  if (const auto known = addresses_.find(&variable); known != addresses_.end()) return known->second;
  machine::Image& image = loader.draft.image;
  if (const auto global = loader.globals.find(&variable); global != loader.globals.end())
    return out.constant(image.globals[global->second].address);
  if (variable.space == Space::Shared) {
    const std::uint64_t offset = machine::shared_offset(loader.shared_index(variable));
    const Register own = special(machine::Special::OwnSharedMemory);
    return addresses_[&variable] = at_start([&] { return out.offset(out.cut(own, 32), offset); });
  }
  const std::uint64_t most =
      variable.space == Space::Parameter ? largest_passed : machine::largest_small_object;
  if (variable.size > most)
    fail(variable.span, fmt::format("'{}' has more than the limit of {} bytes", variable.name, most));
  image.locals.push_back({.name = variable_name(variable.name), .size = variable.size});
  return addresses_[&variable] = out.local(image.locals.size() - 1);
}

Register Translation::generic_of_shared(Register address) {
  if (!window_) {
    const Register own = special(machine::Special::OwnSharedMemory);
    window_ = at_start([&] { return out.with(Opcode::And, own, ~ones(32)); });
  }
  return out.apply(Opcode::Or, *window_, out.cut(address, 32));
}

Register Translation::read_base(const Operand& operand, Space space) {
  const Symbol* const symbol = operand.is_number() ? nullptr : named(operand).symbol;
  if (symbol != nullptr && !is_register(symbol)) {
    if (symbol->kind != Symbol::Kind::Variable)
      fail(operand.span, fmt::format("'{}' is no variable", operand.name));
    if (space != Space::Generic && space != symbol->space)
      fail(operand.span, fmt::format("'{}' is in another state space", operand.name));
    space = symbol->space;
  }
  if (space == Space::Shared) return generic_of_shared(read(operand, u32));
  if (is_register(symbol) && symbol->type.bits == 32)
    refuse("only an address of shared memory fits into 32 bits");
  return read(operand, u64);
}

Register Translation::address(const Operand& operand, Space space, std::optional<DataType> accessed) {
  const bool is_bracketed = operand.kind == Operand::Kind::Address && operand.items.size() == 1;
  if (!is_bracketed && operand.kind != Operand::Kind::Element)
    fail(operand.span, "expected an address, such as [name]");
  const Operand& inner = is_bracketed ? operand.items.front() : operand;
  const Register result = read_base(inner, space);
  if (Usage* const usage = space == Space::Parameter ? nullptr : origin(inner)) usage->note_access(accessed);
  return result;
}

// A `.param` variable is a local one, which `assemble` moves into registers unless its address is taken.

Registers Translation::read_passed(const Operand& operand, const Symbol* formal) {
  const Symbol* const symbol = operand.is_number() ? nullptr : named(operand).symbol;
  if (symbol == nullptr) return {read(operand, formal != nullptr ? element_type(*formal) : u64)};
  if (symbol->kind != Symbol::Kind::Variable || (symbol->space != Space::Parameter && !is_register(symbol)))
    fail(operand.span, "expected a register, a number or a '.param' variable");
  Registers chunks;
  if (is_register(symbol)) {
    for (const Operand& element : elements(operand, length_of(*symbol)))
      chunks.push_back(read(element, element_type(*symbol)));
  } else {
    const Register start = address_of(*symbol);
    for_each_chunk(*symbol, [&](std::uint64_t at, unsigned bits) {
      chunks.push_back(out.load(out.offset(start, at), bits));
    });
  }
  return chunks;
}

void Translation::write_passed(const Operand& operand, const std::function<Register()>& next) {
  const Symbol& symbol = *named(operand).symbol;
  if (symbol.kind == Symbol::Kind::Variable && symbol.space == Space::Parameter &&
      !kernel_parameters_.contains(&symbol)) {
    const Register start = address_of(symbol);
    return for_each_chunk(symbol, [&](std::uint64_t at, unsigned bits) {
      out.store(out.offset(start, at), out.cut(next(), bits), bits);
    });
  }
  const DataType type = element_type(symbol);
  for (const Operand& element : elements(operand, length_of(symbol)))
    write(element, out.cut(next(), type.width()), type);
}

void Translation::receive_parameters() {
  if (!function.is_kernel) {
    for (const Symbol* const parameter : function.parameters)
      write_passed(operand_for(*parameter), [&] { return body_.parameters.emplace_back(out.fresh()); });
    body_.unchecked_parameters = body_.parameters;
    return commit(std::nullopt);
  }
  const Register arguments = body_.parameters.emplace_back(out.fresh());
  const std::vector<machine::Kernel::Parameter> layout = lay_out_parameters(function);
  const std::vector<SourceType> types = parameter_types(function.name);
  for (std::size_t index = 0; index < layout.size(); ++index) {
    const Symbol* const parameter = function.parameters[index];
    kernel_parameters_.insert(parameter);
    addresses_[parameter] = out.offset(arguments, layout[index].offset);
    loader.usages[{parameter, 0}].is_number =
        types.size() == layout.size() && types[index].number && !types[index].is_pointer;
  }
}

void Translation::leave() {
  Registers results;
  for (const Symbol* const result : function.results) {
    const Registers chunks = read_passed(operand_for(*result), result);
    results.insert(results.end(), chunks.begin(), chunks.end());
  }
  out.emit({.op = Opcode::Return}).arguments = std::move(results);
  out.enter(out.add_block());
}

}  // namespace fenceline::ptx
