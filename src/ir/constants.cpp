// The values of operands, and the initial values of variables.

#include "ir/translation.hpp"

namespace fenceline::ir {
namespace {

/// The C interface gives no more than 64 bits of an integer, other than as text.
Registers wide_constant(Translation& in, Node constant) {
  const unsigned bits = in.module.bits_of(in.llvm.TypeOf(constant));
  const std::string text = in.llvm.text_of(constant);
  const std::string_view digits = std::string_view(text).substr(text.rfind(' ') + 1);
  Integers& integers = in.integers;
  Number number = integers.constant(0, bits);
  for (const char digit : digits.substr(digits.starts_with('-') ? 1 : 0))
    number = integers.add(integers.multiply(number, integers.constant(10, bits)),
                          integers.constant(digit - '0', bits));
  return (digits.starts_with('-') ? integers.subtract(integers.constant(0, bits), number) : number).words;
}

Registers address_of_global(Translation& in, Node mention) {
  const Node global = in.linker.target_of(mention);
  const NodeKind kind = in.llvm.GetValueKind(global);
  if (kind != NodeKind::Function && kind != NodeKind::Variable) return translate_constant(in, global);
  if (kind == NodeKind::Variable && in.llvm.IsThreadLocal(global) != 0)
    return {in.out.compute({.op = Opcode::ThreadLocal, .other = in.linker.thread_local_index(global)})};
  return {in.out.constant(in.linker.address_of(global))};
}

bool is_aggregate(NodeKind kind) {
  using enum NodeKind;
  return kind == Array || kind == Struct || kind == Vector || kind == DataArray || kind == DataVector;
}

void write_constant(Translation& in, Node constant, std::uint64_t offset, std::string& bytes) {
  const NodeKind kind = in.llvm.GetValueKind(constant);
  const TypeRef type = in.llvm.TypeOf(constant);
  const auto write = [&](std::uint64_t at, std::string_view part) {
    if (bytes.size() < at + part.size()) bytes.resize(at + part.size());
    bytes.replace(at, part.size(), part);
  };
  if (kind == NodeKind::Zero || kind == NodeKind::Undef || kind == NodeKind::Poison) return;
  if (kind == NodeKind::DataArray && in.llvm.IsConstantString(constant) != 0) {
    std::size_t size = 0;
    const char* const text = in.llvm.GetAsString(constant, &size);
    return write(offset, {text, size});
  }
  if (is_aggregate(kind)) {
    if (in.module.lane_of(type) != type && in.module.bits_of(in.module.lane_of(type)) % 8 != 0)
      throw Unsupported{"a vector of bits in memory"};
    for (unsigned at = 0; at < in.module.count_of(type); ++at)
      write_constant(in, in.llvm.element_of(constant, at), offset + in.module.offset_of(type, at), bytes);
    return;
  }
  const Registers words = translate_constant(in, constant);
  const std::vector<Leaf>& leaves = in.module.leaves_of(type);
  for (std::size_t at = 0; at < leaves.size(); ++at) {
    const std::optional<std::uint64_t> word = in.out.value_of(words[at]);
    if (!word) throw Unsupported{"an initial value that is not constant"};
    std::string part;
    for (unsigned shift = 0; shift < leaves[at].bits; shift += 8) part += static_cast<char>(*word >> shift);
    write(offset + leaves[at].offset, part);
  }
}

}  // namespace

Translation::Translation(Linker& of_program, Node global)
    : linker(of_program),
      llvm(linker.llvm),
      module(linker.modules.module_of(global)),
      out(linker.draft, body),
      integers(out) {
  out.add_block();
}

Registers Translation::value_of(Node node) {
  const auto found = values.find(node);
  return found != values.end() ? found->second : translate_constant(*this, node);
}

std::vector<Number> Translation::lanes_of(Node node) {
  const Registers all = value_of(node);
  const unsigned bits = module.bits_of(module.lane_of(llvm.TypeOf(node)));
  const std::ptrdiff_t words = (bits + 63) / 64;
  std::vector<Number> lanes;
  for (auto at = all.begin(); at != all.end(); at += words) lanes.push_back({{at, at + words}, bits});
  return lanes;
}

Registers Translation::fresh_for(TypeRef type) {
  Registers all(module.leaves_of(type).size());
  for (Register& id : all) id = out.fresh();
  return all;
}

Registers Translation::unset_for(TypeRef type) {
  Registers all;
  for (const Leaf& leaf : module.leaves_of(type))
    all.push_back(out.cut(assemble::Constants::unset, leaf.bits));
  return all;
}

Registers registers_of(const std::vector<Number>& lanes) {
  Registers all;
  for (const Number& lane : lanes) all.insert(all.end(), lane.words.begin(), lane.words.end());
  return all;
}

Registers translate_constant(Translation& in, Node constant) {
  using enum NodeKind;
  const Llvm& llvm = in.llvm;
  const NodeKind kind = llvm.GetValueKind(constant);
  const TypeRef type = llvm.TypeOf(constant);
  if (kind == Function || kind == Variable || kind == Alias) return address_of_global(in, constant);
  if (kind == Expression) return translate_operator(in, constant, llvm.GetConstOpcode(constant));
  if (kind == Undef || kind == Poison) return in.unset_for(type);
  const std::size_t words = in.module.leaves_of(type).size();
  if (kind == Null || kind == Zero) return Registers(words, in.out.constant(0));
  if (is_aggregate(kind)) {
    Registers all;
    for (unsigned at = 0; at < in.module.count_of(type); ++at)
      std::ranges::copy(translate_constant(in, llvm.element_of(constant, at)), std::back_inserter(all));
    return all;
  }
  if (kind == BlockAddress) throw Unsupported{"the address of a label"};
  if ((kind != Integer && kind != Float) || in.module.lane_of(type) != type)
    throw Unsupported{"the constant " + llvm.text_of(constant)};
  if (kind == Float)
    constant = llvm.ConstBitCast(constant,
                                 llvm.IntTypeInContext(llvm.GetTypeContext(type), in.module.bits_of(type)));
  return words == 1 ? Registers{in.out.constant(llvm.ConstIntGetZExtValue(constant))}
                    : wide_constant(in, constant);
}

std::optional<std::string> initial_bytes(Linker& linker, Node variable) {
  Translation in(linker, variable);
  std::string bytes;
  try {
    write_constant(in, linker.llvm.GetInitializer(variable), 0, bytes);
  } catch (const Unsupported&) {
    return std::nullopt;
  }
  return bytes;
}

}  // namespace fenceline::ir
