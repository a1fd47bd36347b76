// Branches, calls and the ends of a thread (9.7.12 of the PTX ISA), and the system calls of its ABI.

#include <fmt/format.h>

#include "ptx/names.hpp"
#include "ptx/translation.hpp"

namespace fenceline::ptx {
namespace {

void stop(Writer& out, FailureKind kind, const std::string& reason) {
  out.fail(kind, reason);
  out.enter(out.add_block());
}

/// The machine finds where a warp joins again from the code, so a call that does not return must end its
/// block.
void call_for_good(Writer& out, machine::Builtin builtin, Registers arguments) {
  out.call(builtin, std::move(arguments));
  stop(out, FailureKind::Undefined, "goes on after its end");
}

void branch(Translation& in) {
  in.take("uni");
  in.expect(1);
  in.out.jump(in.block_of(in[0]));
  in.out.enter(in.out.add_block());
}

void branch_by_index(Translation& in) {
  Writer& out = in.out;
  in.take("uni");
  in.take("idx");
  in.expect(2);
  const Register index = in.read(0, u32);
  const Symbol& list = *in.named(in[1]).symbol;
  if (list.kind != Symbol::Kind::Targets) in.fail(in[1].span, "expected the label of a '.branchtargets'");
  in.loader.count_registers(list.values.size(), in[1].span);
  for (const auto& [number, label] : list.values) {
    const BlockId next = out.add_block();
    out.branch(index, number, in.block_of(label), next);
    out.enter(next);
  }
  stop(out, FailureKind::Undefined, "branches by an index that is past its list of labels");
}

/// Each takes its first argument, and gives its result.
constexpr auto system_calls = std::to_array<Word<Register (*)(Writer&, Register)>>({
    {"vprintf", [](Writer& out, Register) { return out.constant(0); }},
    {"malloc",
     [](Writer& out, Register size) {
       out.use(size);
       return out.call(machine::Builtin::Allocate, {size}, 1).front();
     }},
    {"free",
     [](Writer& out, Register address) {
       out.use(address);
       out.call(machine::Builtin::Free, {address});
       return unset;
     }},
    {"__assertfail",
     [](Writer& out, Register text) {
       call_for_good(out, machine::Builtin::FailAssertion, {text});
       return unset;
     }},
});

/// The operands of a call: `(results), callee, (arguments), prototype`. All but the callee may be left out.
struct CallSite {
  std::span<const Operand> results;
  const Operand* callee = nullptr;
  std::span<const Operand> arguments;
  /// Of a direct call.
  const Function* function = nullptr;

  explicit CallSite(Translation& in) {
    const auto is_list = [&](std::size_t at) {
      return at < in.count() && in[at].kind == Operand::Kind::List;
    };
    const std::size_t at = is_list(0) ? 1 : 0;
    if (at == in.count()) in.fail(in.statement().span, "this call names no function");
    if (at == 1) results = in[0].items;
    callee = &in[at];
    if (is_list(at + 1)) arguments = in[at + 1].items;
    function = in.named(*callee).symbol->function;
    if (function == nullptr) return;
    if (function->is_kernel) in.fail(callee->span, "a kernel cannot be called");
    if (arguments.size() != function->parameters.size() ||
        (!results.empty() && results.size() != function->results.size())) {
      in.fail(callee->span,
              fmt::format("'{}' has {} parameters and {} results, which this call does not match",
                          function->name, function->parameters.size(), function->results.size()));
    }
  }
};

void call_function(Translation& in) {
  Writer& out = in.out;
  in.take("uni");
  in.expect(1, 4);
  const CallSite site(in);
  Registers arguments;
  for (std::size_t at = 0; at < site.arguments.size(); ++at) {
    const Registers chunks =
        in.read_passed(site.arguments[at], site.function ? site.function->parameters[at] : nullptr);
    arguments.insert(arguments.end(), chunks.begin(), chunks.end());
    in.loader.count_registers(chunks.size(), site.arguments[at].span);
  }
  if (site.function != nullptr && !site.function->has_body) {
    const auto system_call = look_up(system_calls, site.function->name);
    if (!system_call || arguments.empty())
      throw Refusal{
          fmt::format("the function '{}' is not defined in this file", function_name(site.function->name))};
    const Register result = (*system_call)(out, arguments.front());
    for (const Operand& target : site.results) in.write_passed(target, [&] { return result; });
    return;
  }
  const Register callee =
      site.function != nullptr
          ? out.constant(machine::address_of_routine(in.loader.routine_of(*site.function)))
          : in.read(*site.callee, u64);
  out.emit({.op = Opcode::Call, .a = callee}).arguments = std::move(arguments);
  const std::size_t call = out.block().steps.size() - 1;
  for (const Operand& target : site.results)
    in.write_passed(target, [&] { return out.block().steps[call].results.emplace_back(out.fresh()); });
}

void return_from(Translation& in) {
  in.take("uni");
  in.expect(0);
  in.leave();
}

void exit_thread(Translation& in) {
  in.expect(0);
  in.function.is_kernel ? in.leave() : call_for_good(in.out, machine::Builtin::Exit, {});
}

void trap(Translation& in) {
  in.expect(0);
  stop(in.out, FailureKind::User, "reaches a trap");
}

/// `nanosleep` may take no time at all. Its operand is not read, so that a back-off does not make each round
/// of a waiting loop look new. `griddepcontrol` has nothing to wait for, since a launch starts only when the
/// one before it has ended.
void do_nothing(Translation&) {}

constexpr auto control_instructions = std::to_array<Word<Meaning>>({{"bra", branch},
                                                                    {"brx", branch_by_index},
                                                                    {"call", call_function},
                                                                    {"ret", return_from},
                                                                    {"exit", exit_thread},
                                                                    {"trap", trap},
                                                                    {"brkpt", trap},
                                                                    {"nanosleep", do_nothing},
                                                                    {"griddepcontrol", do_nothing},
                                                                    {"pmevent", do_nothing},
                                                                    {"setmaxnreg", do_nothing}});

}  // namespace

Meaning control_instruction(std::string_view opcode) {
  return look_up(control_instructions, opcode).value_or(nullptr);
}

}  // namespace fenceline::ptx
