// `cp.async` (9.7.9.25 of the PTX ISA). Each copy is a small routine, which the machine runs beside its
// thread.

#include "ptx/translation.hpp"

namespace fenceline::ptx {
namespace {

/// Copies the first `given` of `size` bytes, and fills the rest with zeros. It reads no byte past those.
void write_copy(Writer& out, Register target, Register source, Register given, unsigned size) {
  constexpr unsigned word = 4;
  for (unsigned at = 0; at < size; at += word) {
    const Register value = out.fresh();
    const Register is_whole = out.less(out.constant(at + word - 1), given);
    out.move(value, out.constant(0));
    out.when(is_whole, [&] { out.move(value, out.load(out.offset(source, at), 8 * word)); });
    out.when(out.negation(is_whole), [&] {
      for (unsigned byte = 0; byte + 1 < word; ++byte) {
        out.when(out.less(out.constant(at + byte), given), [&] {
          const Register part = out.with(Opcode::ShiftLeft, out.load(out.offset(source, at + byte), 8),
                                         std::uint64_t{8} * byte);
          out.move(value, out.apply(Opcode::Or, value, part));
        });
      }
    });
    out.store(out.offset(target, at), value, 8 * word);
  }
}

void start_copy(Translation& in) {
  Writer& out = in.out;
  const std::size_t policies = in.take("L2::cache_hint") ? 1 : 0;
  in.skip_cache_hints();
  if (!(in.take("ca") || in.take("cg")) || in.take(spaces) != Space::Shared || !in.take("global"))
    in.refuse();
  in.expect(3 + policies, 4 + policies);
  const std::uint64_t size = in[2].kind == Operand::Kind::Integer ? in[2].number : 0;
  if (size != 4 && size != 8 && size != 16) in.fail(in[2].span, "the size of a copy must be 4, 8 or 16");
  Register given = out.constant(size);
  if (in.count() == 4 + policies) {
    const bool is_switch = !in[3].is_number() && in.named(in[3]).symbol->type == pred;
    given = is_switch ? out.select(in.read(3, pred), out.constant(0), given) : in.read(3, u32);
    out.forbid(out.less(out.constant(size), given), FailureKind::Undefined,
               "reads more bytes than its copy has");
  }
  const Register target = in.address(in[0], Space::Shared, std::nullopt);
  const Register source = in.address(in[1], Space::Global, std::nullopt);
  out.require_alignment(target, size);
  out.require_alignment(out.select(given, source, out.constant(0)), size);
  out.start(machine::Builtin::StartCopy, in.name(), {target, source, given},
            [&](Writer& later, const Registers& x) {
              write_copy(later, x[0], x[1], out.value_of(given) ? given : x[2], size);
            });
}

}  // namespace

void copy_asynchronously(Translation& in) {
  Writer& out = in.out;
  if (!in.take("async")) in.refuse();
  if (in.take("bulk"))
    in.refuse("it uses the async proxy. With --cflag=-arch=sm_80, cuda::memcpy_async does without it");
  if (in.take("mbarrier")) return in.take("arrive") ? arrive_after_copies(in) : in.refuse();
  if (in.take("wait_group")) {
    in.expect(1);
    if (in[0].kind != Operand::Kind::Integer) in.fail(in[0].span, "expected a number");
    out.call(machine::Builtin::AwaitCopies, {in.read(0, u32)});
    return;
  }
  const bool waits = in.take("wait_all");
  if (!waits && !in.take("commit_group")) return start_copy(in);
  in.expect(0);
  out.call(machine::Builtin::CommitCopies, {});
  if (waits) out.call(machine::Builtin::AwaitCopies, {out.constant(0)});
}

}  // namespace fenceline::ptx
