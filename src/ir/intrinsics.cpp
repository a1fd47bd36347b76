// LLVM's intrinsic functions, but for those that only compute.

#include <fmt/format.h>

#include "ir/translation.hpp"

namespace fenceline::ir {
namespace {

using Handler = Registers (*)(Translation&, Node call);

Registers nothing(Translation& in, Node call) {
  return Registers(in.module.leaves_of(in.llvm.TypeOf(call)).size(), in.out.constant(0));
}

Registers first_argument(Translation& in, Node call) { return in.operand(call, 0); }

std::uint64_t alignment_at(const Translation& in, Node call, unsigned argument) {
  const AttributeRef stated = in.llvm.GetCallSiteEnumAttribute(call, argument + 1, in.llvm.align);
  return stated != nullptr ? in.llvm.GetEnumAttributeValue(stated) : 1;
}

Registers copy(Translation& in, Node call) {
  copy_bytes(in, in.operand(call, 0)[0], in.operand(call, 1)[0], in.operand(call, 2)[0],
             std::min(alignment_at(in, call, 0), alignment_at(in, call, 1)));
  return {};
}

Registers fill(Translation& in, Node call) {
  fill_bytes(in, in.operand(call, 0)[0], in.operand(call, 1)[0], in.operand(call, 2)[0],
             alignment_at(in, call, 0));
  return {};
}

template <Opcode Change>
Registers change_life(Translation& in, Node call) {
  const Node variable = in.llvm.without_casts(in.llvm.GetOperand(call, in.llvm.GetNumArgOperands(call) - 1));
  const auto local = in.locals.find(variable);
  if (local == in.locals.end()) return {};
  if (Change == Opcode::BeginLife) in.linker.draft.image.locals[local->second].starts_dead = true;
  in.out.emit({.op = Change, .a = in.value_of(variable)[0]});
  return {};
}

Registers trap(Translation& in, Node /*call*/) {
  in.out.fail(FailureKind::User, "traps");
  in.out.enter(in.out.add_block());
  return {};
}

template <Order Strength>
Registers fence(Translation& in, Node /*call*/) {
  emit_fence(in, Strength);
  return {};
}

Registers time_stamp(Translation& in, Node /*call*/) {
  return call_runtime(in, "fenceline_read_clock", {}, 1);
}

/// The second argument says whether the answer for "unknown" is the least size, or the greatest.
Registers object_size(Translation& in, Node call) {
  const unsigned bits = in.module.bits_of(in.llvm.TypeOf(call));
  return in.integers.select(in.operand(call, 1)[0], in.integers.constant(0, bits), in.integers.all_ones(bits))
      .words;
}

Registers selector(Translation& in, Node call) {
  return {in.out.constant(in.linker.selector_of(in.out.value_of(in.operand(call, 0)[0]).value_or(0)))};
}

/// A table of 32-bit distances from its own start cannot reach our addresses.
Registers relative_load(Translation& /*in*/, Node /*call*/) {
  throw Unsupported{"a table of relative pointers"};
}

Registers start_list(Translation& in, Node call) {
  start_arguments(in, in.operand(call, 0)[0]);
  return {};
}

Registers copy_list(Translation& in, Node call) {
  copy_arguments(in, in.operand(call, 0)[0], in.operand(call, 1)[0]);
  return {};
}

const std::unordered_map<std::string_view, Handler>& handlers() {
  static const std::unordered_map<std::string_view, Handler> table = {
      {"dbg", nothing},
      {"assume", nothing},
      {"donothing", nothing},
      {"sideeffect", nothing},
      {"fake.use", nothing},
      {"prefetch", nothing},
      {"var.annotation", nothing},
      {"experimental.noalias.scope.decl", nothing},
      {"invariant.start", nothing},
      {"invariant.end", nothing},
      {"is.constant", nothing},
      {"stacksave", nothing},
      {"stackrestore", nothing},
      {"returnaddress", nothing},
      {"va_end", nothing},
      {"x86.sse2.pause", nothing},
      {"aarch64.hint", nothing},
      {"aarch64.isb", nothing},
      {"expect", first_argument},
      {"annotation", first_argument},
      {"ptr.annotation", first_argument},
      {"launder.invariant.group", first_argument},
      {"strip.invariant.group", first_argument},
      {"threadlocal.address", first_argument},
      {"memcpy", copy},
      {"memmove", copy},
      {"memset", fill},
      {"lifetime.start", change_life<Opcode::BeginLife>},
      {"lifetime.end", change_life<Opcode::EndLife>},
      {"trap", trap},
      {"debugtrap", trap},
      {"ubsantrap", trap},
      {"x86.sse2.mfence", fence<Order::SeqCst>},
      {"x86.sse2.lfence", fence<Order::Acquire>},
      {"x86.sse.sfence", fence<Order::Release>},
      {"x86.rdtsc", time_stamp},
      {"readcyclecounter", time_stamp},
      {"objectsize", object_size},
      {"eh.typeid.for", selector},
      {"load.relative", relative_load},
      {"va_start", start_list},
      {"va_copy", copy_list},
  };
  return table;
}

/// A name may end in the types that it is for, such as ".p0i8" or ".v4f32".
std::string_view shorter(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

}  // namespace

Registers translate_intrinsic(Translation& in, Node call, std::string_view whole) {
  const std::string_view name = whole.substr(std::string_view("llvm.").size());
  // Those on atomic elements have the names of the plain ones, and more.
  const bool is_atomic = name.find(".atomic") != std::string_view::npos;
  for (std::string_view stem = name; !stem.empty() && !is_atomic; stem = shorter(stem)) {
    if (const auto found = handlers().find(stem); found != handlers().end()) return found->second(in, call);
    if (std::optional<Registers> value = translate_arithmetic(in, call, stem)) return *value;
  }
  throw Unsupported{fmt::format("the intrinsic function '{}'", whole)};
}

}  // namespace fenceline::ir
