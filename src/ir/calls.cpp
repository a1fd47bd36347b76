// Calls, parameters and exceptions.
//
// The arguments past the last parameter of a variadic function go into a local variable of the caller, as
// they would on the stack, and its address is one more argument. `va_start` says that the registers are used
// up, so the code that a compiler has emitted for `va_arg` looks there.

#include "ir/rust_library.hpp"
#include "ir/translation.hpp"

namespace fenceline::ir {
namespace {

constexpr std::uint64_t slot_bytes = 8;
/// As in `runtime/c/libatomic.c`.
constexpr std::uint64_t is_weak_bit = 0x100;

/// How a target's `va_list` says that all arguments are on the stack.
struct ListLayout {
  std::uint64_t size = 0;
  /// The offset of the pointer to the next argument.
  std::uint64_t next = 0;
  /// The offset and the value of the word that counts the registers.
  std::uint64_t counts = 0;
  std::uint64_t none_left = 0;
};

ListLayout list_layout(const Translation& in) {
  const std::string_view target = in.llvm.GetTarget(in.module.handle);
  if (target.empty() || target.starts_with("x86_64")) return {24, 8, 0, 48 | 304ULL << 32U};
  if (target.starts_with("aarch64")) return {32, 0, 24, 0};
  throw Unsupported{"a variadic function for " + std::string(target)};
}

TypeRef word_of(const Translation& in) { return in.llvm.IntTypeInContext(in.linker.modules.context, 64); }

std::uint64_t rounded_up(std::uint64_t size, std::uint64_t unit) { return (size + unit - 1) / unit * unit; }

/// The address of the arguments from `first` on, with room for at least `least` of them.
Register pack_arguments(Translation& in, Node call, unsigned first, unsigned least) {
  const Llvm& llvm = in.llvm;
  const unsigned count = llvm.GetNumArgOperands(call);
  const auto type_at = [&](unsigned at) {
    const AttributeRef by_value = llvm.GetCallSiteEnumAttribute(call, at + 1, llvm.byval);
    return by_value != nullptr ? llvm.GetTypeAttributeValue(by_value)
                               : llvm.TypeOf(llvm.GetOperand(call, at));
  };
  std::vector<std::uint64_t> offsets;
  std::uint64_t size = 0;
  for (unsigned at = first; at < count; ++at) {
    std::uint64_t alignment = std::max<std::uint64_t>(in.module.alignment_of(type_at(at)), slot_bytes);
    if (const AttributeRef stated = llvm.GetCallSiteEnumAttribute(call, at + 1, llvm.align);
        stated != nullptr && type_at(at) != llvm.TypeOf(llvm.GetOperand(call, at)))
      alignment = std::max(alignment, llvm.GetEnumAttributeValue(stated));
    offsets.push_back(rounded_up(size, alignment));
    size = rounded_up(offsets.back() + in.module.size_of(type_at(at)), slot_bytes);
  }
  const std::uint64_t room = std::max(size, least * slot_bytes);
  if (room == 0) return in.out.constant(0);
  const Register area = in.out.local(in.linker.add_local(room, nullptr, in.out.place));
  for (unsigned at = first; at < count; ++at) {
    const Register slot = in.out.offset(area, offsets[at - first]);
    const Registers value = in.operand(call, at);
    if (type_at(at) != llvm.TypeOf(llvm.GetOperand(call, at))) {
      copy_bytes(in, slot, value[0], in.out.constant(in.module.size_of(type_at(at))),
                 in.module.alignment_of(type_at(at)));
    } else {
      store_plain(in, slot, value.size() == 1 ? word_of(in) : type_at(at), value);
    }
  }
  for (; size < room; size += slot_bytes)
    store_plain(in, in.out.offset(area, size), word_of(in), {in.out.constant(0)});
  return area;
}

/// Passing an unset value is a use of it, but for a byte, which C and C++ let a program copy.
void use_if_required(Translation& in, Node call, unsigned at, const Registers& value) {
  if (in.llvm.GetCallSiteEnumAttribute(call, at + 1, in.llvm.noundef) == nullptr) return;
  // An atomic structure goes to the library as an integer, with its padding.
  if (in.llvm.name_of(in.llvm.without_casts(in.llvm.GetCalledValue(call))).starts_with("__atomic_")) return;
  // Clang itself passes this for the object of a lambda that captures nothing.
  const NodeKind kind = in.llvm.GetValueKind(in.llvm.GetOperand(call, at));
  if (kind == NodeKind::Undef || kind == NodeKind::Poison) return;
  if (value.size() == 1 && in.module.leaves_of(in.llvm.TypeOf(in.llvm.GetOperand(call, at)))[0].bits == 8)
    return;
  for (const Register id : value) in.out.emit({.op = Opcode::Use, .a = id});
}

Registers emit_call(Translation& in, Register address, const Registers& arguments, const Registers& results) {
  assemble::Step& step = in.out.emit({.op = Opcode::Call, .a = address});
  step.arguments = arguments;
  return step.results = results;
}

machine::Address address_called(Linker& linker, Node call, Node callee) {
  const std::string_view stand_in = RustLibrary(linker.modules, linker.places).stand_in_for(call, callee);
  return stand_in.empty() ? linker.address_to_call(callee) : linker.address_in_runtime(stand_in);
}

/// The library has no weak compare-exchange, so only the name of the caller shows that one was written.
bool is_weak_compare_exchange(const Llvm& llvm, Node call, Node callee) {
  if (!llvm.name_of(callee).starts_with("__atomic_compare_exchange")) return false;
  const Node caller = llvm.GetBasicBlockParent(llvm.GetInstructionParent(call));
  return llvm.name_of(caller).find("compare_exchange_weak") != std::string_view::npos;
}

/// Whether the exception has that type. Null stands for any.
Register catches(Translation& in, Node type_info) {
  return call_runtime(in, "fenceline_catches", in.value_of(type_info), 1)[0];
}

}  // namespace

void receive_parameters(Translation& in, Node function) {
  const Llvm& llvm = in.llvm;
  for (unsigned at = 0; at < llvm.CountParams(function); ++at) {
    const Node parameter = llvm.GetParam(function, at);
    Registers value = in.fresh_for(llvm.TypeOf(parameter));
    std::ranges::copy(value, std::back_inserter(in.body.parameters));
    if (llvm.GetEnumAttributeAtIndex(function, at + 1, llvm.noundef) == nullptr)
      std::ranges::copy(value, std::back_inserter(in.body.unchecked_parameters));
    if (const AttributeRef by_value = llvm.GetEnumAttributeAtIndex(function, at + 1, llvm.byval)) {
      const TypeRef type = llvm.GetTypeAttributeValue(by_value);
      const std::uint64_t size = in.module.size_of(type);
      const Register copy = in.out.local(in.linker.add_local(size, in.variables[parameter], in.out.place));
      copy_bytes(in, copy, value[0], in.out.constant(size), in.module.alignment_of(type));
      value = {copy};
    }
    in.values[parameter] = value;
  }
  if (llvm.IsFunctionVarArg(llvm.GlobalGetValueType(function)) != 0)
    in.body.parameters.push_back(in.further_arguments = in.out.fresh());
}

Registers translate_call(Translation& in, Node call) {
  const Llvm& llvm = in.llvm;
  const Node named = llvm.GetCalledValue(call);
  if (llvm.GetValueKind(named) == NodeKind::Assembly) return translate_assembly(in, call, named);
  if (llvm.GetValueKind(named) == NodeKind::Function && llvm.name_of(named).starts_with("llvm."))
    return translate_intrinsic(in, call, llvm.name_of(named));
  const Node callee = in.linker.target_of(named);
  const bool is_direct = llvm.GetValueKind(callee) == NodeKind::Function;
  if (is_direct && RustLibrary(in.linker.modules, in.linker.places).is_park(call, callee))
    return call_runtime(in, "fenceline_rust_park", in.value_of(named), 0);
  const Register address =
      is_direct ? in.out.constant(address_called(in.linker, call, callee)) : in.value_of(named)[0];
  // The definition knows best, since the caller may have no prototype, or another.
  const TypeRef type = is_direct && llvm.IsDeclaration(callee) == 0 ? llvm.GlobalGetValueType(callee)
                                                                    : llvm.GetCalledFunctionType(call);
  const bool is_variadic = llvm.IsFunctionVarArg(type) != 0;
  const unsigned count = llvm.GetNumArgOperands(call);
  const unsigned fixed = is_variadic ? std::min(count, llvm.CountParamTypes(type)) : count;
  Registers arguments;
  for (unsigned at = 0; at < count; ++at) {
    const Registers value = in.operand(call, at);
    use_if_required(in, call, at, value);
    if (at < fixed) std::ranges::copy(value, std::back_inserter(arguments));
  }
  if (is_direct && !arguments.empty() && is_weak_compare_exchange(llvm, call, callee))
    arguments.back() = in.out.apply(Opcode::Or, arguments.back(), in.out.constant(is_weak_bit));
  // `syscall` takes six arguments, however many it is given.
  if (is_variadic)
    arguments.push_back(pack_arguments(in, call, fixed, llvm.name_of(callee) == "syscall" ? 6 : 0));
  Registers results = emit_call(in, address, arguments, in.fresh_for(llvm.TypeOf(call)));
  in.out.block().steps.back().gives_set_values =
      llvm.GetCallSiteEnumAttribute(call, 0, llvm.noundef) != nullptr;
  return results;
}

Registers call_runtime(Translation& in, std::string_view symbol, const Registers& arguments,
                       std::size_t results) {
  Registers targets(results);
  for (Register& id : targets) id = in.out.fresh();
  return emit_call(in, in.out.constant(in.linker.address_in_runtime(symbol)), arguments, targets);
}

void start_arguments(Translation& in, Register list) {
  const ListLayout layout = list_layout(in);
  for (std::uint64_t offset = 0; offset < layout.size; offset += slot_bytes) {
    const Register value = offset == layout.next
                               ? in.further_arguments
                               : in.out.constant(offset == layout.counts ? layout.none_left : 0);
    store_plain(in, in.out.offset(list, offset), word_of(in), {value});
  }
}

void copy_arguments(Translation& in, Register target, Register source) {
  copy_bytes(in, target, source, in.out.constant(list_layout(in).size), slot_bytes);
}

Registers next_argument(Translation& in, Register list, TypeRef type) {
  const Register cursor = in.out.offset(list, list_layout(in).next);
  const std::uint64_t alignment = std::max<std::uint64_t>(in.module.alignment_of(type), slot_bytes);
  const Register address =
      in.out.apply(Opcode::And, in.out.offset(load_plain(in, cursor, word_of(in))[0], alignment - 1),
                   in.out.constant(-alignment));
  store_plain(in, cursor, word_of(in),
              {in.out.offset(address, rounded_up(in.module.size_of(type), slot_bytes))});
  return load_plain(in, address, type);
}

Registers translate_landing_pad(Translation& in, Node pad) {
  const Llvm& llvm = in.llvm;
  assemble::Builder& out = in.out;
  if (in.module.leaves_of(llvm.TypeOf(pad)).size() != 2) throw Unsupported{"a landing pad of this type"};
  const Register exception = call_runtime(in, "fenceline_exception", {}, 1)[0];
  const Register selector = out.fresh();
  const BlockId handler = out.add_block();
  for (int at = 0; at < llvm.GetNumOperands(pad); ++at) {
    const Node clause = llvm.GetOperand(pad, at);
    const BlockId rest = out.add_block();
    if (llvm.GetTypeKind(llvm.TypeOf(clause)) == TypeKind::Array) {
      // A filter takes the exceptions that have none of its types.
      out.move(selector, out.constant(UINT32_MAX));
      Register is_allowed = out.constant(0);
      for (int type = 0; type < llvm.GetNumOperands(clause); ++type)
        is_allowed = out.apply(Opcode::Or, is_allowed, catches(in, llvm.GetOperand(clause, type)));
      out.branch(is_allowed, 0, handler, rest);
    } else {
      out.move(selector,
               out.constant(in.linker.selector_of(out.value_of(in.value_of(clause)[0]).value_or(0))));
      out.branch(catches(in, clause), 0, rest, handler);
    }
    out.enter(rest);
  }
  if (llvm.IsCleanup(pad) != 0) {
    out.move(selector, out.constant(0));
    out.jump(handler);
  } else {
    resume_unwinding(in, exception);
  }
  out.enter(handler);
  return {exception, selector};
}

void resume_unwinding(Translation& in, Register exception) {
  call_runtime(in, "_Unwind_Resume", {exception}, 0);
  in.out.fail(FailureKind::User, "lets an exception escape");
}

}  // namespace fenceline::ir
