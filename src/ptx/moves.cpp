// `mov`, and the instructions that turn one kind of address into another (9.7.9 of the PTX ISA).

#include "ptx/translation.hpp"

namespace fenceline::ptx {
namespace {

constexpr std::uint64_t rank_bits = ones(32) & ~ones(machine::shared_rank_shift);

/// A value of 128 bits is in two words.
Registers read_words(Translation& in, const Operand& operand, DataType type) {
  const unsigned bits = std::min(type.width(), 64U);
  const bool is_packed = operand.kind == Operand::Kind::Vector;
  const unsigned length = is_packed ? operand.items.size() : type.width() / bits;
  const DataType part = length == 1 ? type : bits_type(type.width() / length);
  Registers parts;
  for (const Operand& element : in.elements(operand, length)) parts.push_back(in.read(element, part));
  Registers words;
  for (auto at = parts.begin(); at != parts.end(); at += bits / part.width())
    words.push_back(in.out.join({at, at + bits / part.width()}, part.width()));
  return words;
}

void move_value(Translation& in) {
  const unsigned vector = in.take(vector_lengths).value_or(1);
  const DataType type = in.require(data_types);
  in.expect(2);
  if (vector > 1) {
    if (type.bits > 64) in.refuse();
    const std::vector<Operand> targets = in.elements(in[0], vector);
    const std::vector<Operand> sources = in.elements(in[1], vector);
    for (unsigned at = 0; at < vector; ++at) in.write(targets[at], in.read(sources[at], type), type);
    return;
  }
  for (const Operand& operand : in.statement().operands) {
    const std::size_t length = operand.items.size();
    if (operand.kind == Operand::Kind::Vector &&
        (!std::has_single_bit(length) || type.width() / length < 8 || type.width() / length > 64))
      in.fail(operand.span, "the type cannot be divided among these elements");
  }
  const Registers words = read_words(in, in[1], type);
  const unsigned length = in[0].kind == Operand::Kind::Vector ? in[0].items.size() : words.size();
  const DataType part = length == 1 ? type : bits_type(type.width() / length);
  const unsigned in_word = length / words.size();
  const std::vector<Operand> targets = in.elements(in[0], length);
  for (unsigned at = 0; at < length; ++at)
    in.write(targets[at],
             length == 1 ? words[0] : in.out.piece(words[at / in_word], at % in_word, part.width()), part);
  in.copy_origin(in[0], in[1]);
}

void convert_address(Translation& in) {
  const bool is_from_generic = in.take("to");
  const Space space = in.require(spaces);
  const DataType type = in.type();
  if (type.width() != 64) in.refuse("a generic address has 64 bits");
  in.expect(2);
  Register address = in.read(1, type);
  if (space == Space::Shared)
    address = is_from_generic ? in.out.cut(address, 32) : in.generic_of_shared(address);
  in.write(address, type);
  Usage* const origin = in.origin(in[1]);
  if (origin != nullptr && space == Space::Global) origin->is_address = true;
  in.set_origin(in[0], origin);
}

/// Constant variables lie among the global ones, so only a list of them tells.
Register is_in_constant(Translation& in, Register address) {
  if (!in.loader.constant_test) {
    std::set<machine::Address> starts;
    for (const auto& [symbol, index] : in.loader.globals) {
      if (symbol->space == Space::Constant) starts.insert(in.loader.draft.image.globals[index].address);
    }
    in.loader.constant_test =
        in.loader.add_function([starts](Operands x) { return starts.contains(machine::start_of(x[0])); });
  }
  return in.out.cut(
      in.out.call(machine::Builtin::Compute, {in.out.constant(*in.loader.constant_test), address}, 1).front(),
      1);
}

void test_space(Translation& in) {
  Writer& out = in.out;
  const bool is_cluster = in.take("shared::cluster");
  const Space space = is_cluster ? Space::Shared : in.require(spaces);
  if (space == Space::Parameter) in.refuse();
  in.expect(2);
  const Register address = in.read(1, u64);
  if (space == Space::Constant) return in.write(is_in_constant(in, address), pred);
  if (space == Space::Shared) {
    const Register difference =
        out.apply(Opcode::Xor, address, in.special(machine::Special::OwnSharedMemory));
    return in.write(
        out.with(Opcode::Equal,
                 out.with(Opcode::ShiftRight, difference, is_cluster ? 32 : machine::shared_rank_shift), 0),
        pred);
  }
  const auto test = [space](Operands x) {
    return space == Space::Local ? machine::is_local(x[0])
                                 : !machine::is_local(x[0]) && !machine::is_shared(x[0]);
  };
  Register truth = out.cut(out.evaluate(test, {address}), 1);
  if (space == Space::Global)
    truth = out.apply(Opcode::And, truth, out.negation(is_in_constant(in, address)));
  in.write(truth, pred);
}

void map_to_block(Translation& in) {
  Writer& out = in.out;
  in.take("shared::cluster");
  const DataType type = in.type();
  if (type.bits < 32) in.refuse();
  in.expect(3);
  const Register rest = out.with(Opcode::And, in.read(1, type), ~rank_bits);
  // The machine finds no block of the highest rank, so a rank that is too large cannot wrap to a real one.
  const Register rank =
      out.extreme(false, in.read(2, u32), out.constant(rank_bits >> machine::shared_rank_shift));
  in.write(out.apply(Opcode::Or, rest, out.with(Opcode::ShiftLeft, rank, machine::shared_rank_shift)), type);
  in.set_origin(in[0], in.origin(in[1]));
}

void rank_of_address(Translation& in) {
  in.take("shared::cluster");
  const DataType type = in.type();
  in.expect(2);
  in.write(in.out.with(Opcode::ShiftRight, in.out.cut(in.read(1, type), 32), machine::shared_rank_shift),
           u32);
}

constexpr auto move_instructions = std::to_array<Word<Meaning>>({{"mov", move_value},
                                                                 {"cvt", convert},
                                                                 {"cvta", convert_address},
                                                                 {"isspacep", test_space},
                                                                 {"mapa", map_to_block},
                                                                 {"getctarank", rank_of_address}});

}  // namespace

Meaning move_instruction(std::string_view opcode) {
  return look_up(move_instructions, opcode).value_or(nullptr);
}

}  // namespace fenceline::ptx
