// An `mbarrier` (9.7.13.15 of the PTX ISA) is one word of shared memory:
//
//     bit 63   bits 61-40     bits 39-20         bits 19-0
//     phase    transactions   pending arrivals   expected arrivals
//
// A thread may look only at the phase (see `GpuOperation::is_phased`). So an update that takes a count out of
// its range leaves the word unset, and the next thread that arrives or waits there reports it.

#include "ptx/translation.hpp"

namespace fenceline::ptx {
namespace {

constexpr unsigned count_bits = 20;
constexpr unsigned transaction_bits = 22;
constexpr std::uint64_t phase_bit = std::uint64_t{1} << 63U;

/// What an update adds to each count, as signed numbers.
struct CountChange {
  Register expected;
  Register pending;
  Register transactions;
  bool may_complete = true;
};

Register changed_barrier(Writer& out, Register old, const CountChange& change) {
  const Register expected = out.apply(Opcode::Add, out.piece(old, 0, count_bits), change.expected);
  const Register pending = out.apply(Opcode::Add, out.piece(old, 1, count_bits), change.pending);
  const Register transactions =
      out.cut(out.apply(Opcode::Add, out.with(Opcode::ShiftRight, old, 2 * count_bits), change.transactions),
              transaction_bits);
  const Register completes = out.with(Opcode::Equal, out.apply(Opcode::Or, pending, transactions), 0);
  const Register phase = out.apply(Opcode::Xor, out.with(Opcode::And, old, phase_bit),
                                   out.with(Opcode::ShiftLeft, completes, 63));
  const Register counts =
      out.join({expected, out.select(completes, expected, pending), transactions}, count_bits);
  Register fault = out.with(Opcode::ShiftRight, out.apply(Opcode::Or, expected, pending), count_bits);
  if (!change.may_complete) fault = out.apply(Opcode::Or, fault, completes);
  return out.select(fault, unset, out.apply(Opcode::Or, phase, counts));
}

/// Returns the phase before it, in the top bit.
Register update_barrier(Writer& out, Register address, const Mode& mode, const CountChange& change) {
  const machine::GpuOperation operation{.shape = {OperationShape::Kind::Update, mode}, .is_phased = true};
  const Register old =
      out.update(address, 64, operation, [&](Register word) { return changed_barrier(out, word, change); });
  const Register phase = out.with(Opcode::And, old, phase_bit);
  out.use(phase);
  return phase;
}

Space take_barrier_space(Translation& in) {
  in.take("b64");
  const Space space = in.take(spaces).value_or(Space::Generic);
  if (space != Space::Generic && space != Space::Shared) in.refuse();
  return space;
}

Register barrier_address(Translation& in, const Operand& operand, Space space) {
  const Register address = in.address(operand, space, bits_type(64));
  if (space == Space::Generic) {
    in.out.forbid(in.out.less(address, in.out.constant(machine::shared_bit)), FailureKind::Undefined,
                  "uses an mbarrier that is not in shared memory");
  }
  return address;
}

Mode take_barrier_mode(Translation& in, Order usual) {
  const Mode mode{in.take(orders).value_or(usual), in.take(scopes).value_or(Scope::Workgroup)};
  if (mode.order != usual && mode.order != Order::Relaxed) in.refuse("it cannot have that order");
  return mode;
}

Register read_count(Translation& in, std::size_t index) {
  const Register count = in.read(index, u32);
  in.out.forbid(in.out.with(Opcode::ShiftRight, count, count_bits), FailureKind::Undefined,
                "gives an mbarrier a count of more than 1048575");
  return count;
}

Register opposite_of(Writer& out, Register count) {
  return out.apply(Opcode::Subtract, out.constant(0), count);
}

void start_barrier(Translation& in, Space space) {
  Writer& out = in.out;
  in.expect(2);
  const Register count = read_count(in, 1);
  out.forbid(out.with(Opcode::Equal, count, 0), FailureKind::Undefined,
             "makes an mbarrier that expects no arrival");
  out.store(barrier_address(in, in[0], space), out.join({count, count}, count_bits), 64);
}

void end_barrier(Translation& in, Space space) {
  in.expect(1);
  in.out.store(barrier_address(in, in[0], space), unset, 64);
}

template <bool drops>
void arrive(Translation& in, Space space) {
  Writer& out = in.out;
  const bool expects = in.take("expect_tx");
  const bool may_complete = !in.take("noComplete");
  const Mode mode = take_barrier_mode(in, Order::Release);
  in.expect(expects ? 3 : 2, 3);
  const Register zero = out.constant(0);
  const Register count = in.count() == 3 ? read_count(in, 2) : out.constant(1);
  const Register arrivals = opposite_of(out, expects ? out.constant(1) : count);
  const Register address = barrier_address(in, in[1], space);
  in.write(update_barrier(out, address, mode,
                          {drops ? arrivals : zero, arrivals, expects ? count : zero, may_complete}),
           u64);
}

template <bool completes>
void count_transactions(Translation& in, Space space) {
  Writer& out = in.out;
  const Mode mode = take_barrier_mode(in, Order::Relaxed);
  in.expect(2);
  const Register zero = out.constant(0);
  const Register count = read_count(in, 1);
  const Register address = barrier_address(in, in[0], space);
  update_barrier(out, address, mode, {zero, zero, completes ? opposite_of(out, count) : count});
}

/// `try_wait` may give up at any time, so it does no more than `test_wait`.
void test_phase(Translation& in, Space space) {
  Writer& out = in.out;
  const bool has_parity = in.take("parity");
  const Mode mode = take_barrier_mode(in, Order::Acquire);
  in.expect(3, 4);
  const machine::LabelId label =
      in.loader.program.label_of({.shape = {OperationShape::Kind::Load, mode}, .is_phased = true});
  const Register awaited = has_parity ? out.cut(in.read(2, u32), 1) : out.piece(in.read(2, u64), 63, 1);
  const Register phase = out.piece(out.load(barrier_address(in, in[1], space), 64, label), 63, 1);
  in.write(out.apply(Opcode::Xor, phase, awaited), pred);
}

constexpr auto barrier_operations =
    std::to_array<Word<void (*)(Translation&, Space)>>({{"init", start_barrier},
                                                        {"inval", end_barrier},
                                                        {"arrive", arrive<false>},
                                                        {"arrive_drop", arrive<true>},
                                                        {"expect_tx", count_transactions<false>},
                                                        {"complete_tx", count_transactions<true>},
                                                        {"test_wait", test_phase},
                                                        {"try_wait", test_phase}});

}  // namespace

void mbarrier(Translation& in) {
  const auto operation = in.take(barrier_operations);
  if (!operation) in.refuse();
  (*operation)(in, take_barrier_space(in));
}

void arrive_after_copies(Translation& in) {
  Writer& out = in.out;
  const bool adds_arrival = !in.take("noinc");
  const Space space = take_barrier_space(in);
  in.expect(1);
  const Register address = barrier_address(in, in[0], space);
  const Register zero = out.constant(0);
  if (adds_arrival)
    update_barrier(out, address, {Order::Relaxed, Scope::Workgroup}, {zero, out.constant(1), zero});
  out.start(machine::Builtin::StartAfterCopies, in.name(), {address},
            [&](Writer& later, const Registers& given) {
              update_barrier(later, given[0], {Order::Release, Scope::Workgroup},
                             {zero, later.constant(UINT64_MAX), zero});
            });
}

}  // namespace fenceline::ptx
