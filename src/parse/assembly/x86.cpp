// The integer instructions of x86 and x86-64.

#include <array>

#include "parse/assembly/flags.hpp"
#include "parse/assembly/names.hpp"
#include "parse/assembly/x86_operands.hpp"

namespace fenceline::parse::assembly {
namespace x86 {
namespace {

using enum Function;

/// Each also has a form with `n` before it.
constexpr auto conditions = std::to_array<FlagCondition>({
    {"e", Test::Equal},
    {"z", Test::Equal},
    {"l", Test::Less},
    {"lt", Test::Less},
    {"ge", Test::Less, true},
    {"le", Test::LessOrEqual},
    {"g", Test::LessOrEqual, true},
    {"gt", Test::LessOrEqual, true},
    {"b", Test::Below},
    {"c", Test::Below},
    {"ae", Test::Below, true},
    {"be", Test::BelowOrEqual},
    {"a", Test::BelowOrEqual, true},
    {"s", Test::Negative},
    {"o", Test::Overflow},
});

enum class Form : std::uint8_t {
  Move,
  Address,
  Compute,
  Compare,
  Step,
  Negate,
  Invert,
  Shift,
  Exchange,
  ExchangeAdd,
  CompareExchange,
  SetBit
};

struct SizedInstruction {
  std::string_view name;
  Form form;
  Function function = Replace;
};
constexpr auto sized_instructions = std::to_array<SizedInstruction>({
    {"mov", Form::Move},
    {"lea", Form::Address},
    {"add", Form::Compute, Add},
    {"sub", Form::Compute, Subtract},
    {"and", Form::Compute, And},
    {"or", Form::Compute, Or},
    {"xor", Form::Compute, Xor},
    {"cmp", Form::Compare, Subtract},
    {"test", Form::Compare, And},
    {"inc", Form::Step, Add},
    {"dec", Form::Step, Subtract},
    {"neg", Form::Negate, SubtractFrom},
    {"not", Form::Invert, Xor},
    {"shl", Form::Shift, ShiftLeft},
    {"sal", Form::Shift, ShiftLeft},
    {"shr", Form::Shift, ShiftRight},
    {"sar", Form::Shift, ShiftRightSigned},
    {"xchg", Form::Exchange},
    {"xadd", Form::ExchangeAdd, Add},
    {"cmpxchg", Form::CompareExchange},
    {"bts", Form::SetBit, Or},
    {"btr", Form::SetBit, AndNot},
    {"btc", Form::SetBit, Xor},
});

constexpr auto size_suffixes = std::to_array<Word<int>>({{"", 0}, {"b", 8}, {"w", 16}, {"l", 32}, {"q", 64}});

constexpr auto fences =
    std::to_array<Word<Tag>>({{"mfence", Tag::Mfence}, {"lfence", Tag::Lfence}, {"sfence", Tag::Sfence}});

std::optional<FlagCondition> find_condition(std::string_view name) {
  const bool is_negated = strip_prefix(name, "n");
  const FlagCondition* const row = find_row(conditions, name);
  if (row == nullptr) return std::nullopt;
  return FlagCondition{name, row->test, row->is_negated != is_negated};
}

/// One instruction, from its operands on.
class Reader {
 public:
  Reader(Assembler& out, bool has_target_last) : out_(out), has_target_last_(has_target_last) {}

  bool read(std::string_view mnemonic) {
    if (mnemonic == "lock") return read_locked();
    if (read_sized(mnemonic)) return true;
    if (const auto* const fence = find_row(fences, mnemonic)) {
      out_.fence(fence->meaning);
    } else if (mnemonic == "jmp") {
      out_.jump_if(number(1));
    } else if (mnemonic == "ret" || mnemonic == "retq") {
      out_.jump_to_end();
    } else if (const auto jump =
                   mnemonic.starts_with('j') ? find_condition(mnemonic.substr(1)) : std::nullopt) {
      out_.jump_if(holds(out_, *jump));
    } else if (const auto set =
                   mnemonic.starts_with("set") ? find_condition(mnemonic.substr(3)) : std::nullopt) {
      read_operands(1, 0, 8);
      write(target_, as_number(holds(out_, *set)));
    } else {
      return mnemonic == "nop" || mnemonic == "pause";
    }
    return true;
  }

 private:
  bool read_locked() {
    out_.tokens().accept(";");
    is_locked_ = true;
    if (!read_sized(out_.read_mnemonic()) || !has_used_lock_)
      out_.tokens().fail(
          out_.cell(),
          "'lock' goes before an instruction that reads and writes memory, such as 'add' or 'cmpxchg'");
    return true;
  }

  bool read_sized(std::string_view mnemonic) {
    for (const auto& [suffix, bits] : size_suffixes) {
      std::string_view stem = mnemonic;
      if (!strip_suffix(stem, suffix)) continue;
      if (const SizedInstruction* const row = find_row(sized_instructions, stem)) {
        read_operands(row->form >= Form::Step && row->form <= Form::Invert ? 1 : 2, bits);
        run(*row);
        return true;
      }
      if (const auto condition = strip_prefix(stem, "cmov") ? find_condition(stem) : std::nullopt) {
        read_operands(2, bits);
        require(target_.kind == Operand::Kind::Register, target_, "a register");
        const Expr source = read(source_);
        write(target_, select(holds(out_, *condition), source, read(target_)));
        return true;
      }
    }
    return false;
  }

  void require(bool holds, const Operand& operand, std::string_view what) const {
    if (!holds) out_.tokens().fail(operand.span, "expected " + std::string(what) + " here");
  }

  void read_operands(int count, int suffix_bits, int usual_bits = 32) {
    target_ = read_operand(out_);
    if (count == 2) {
      out_.comma();
      source_ = read_operand(out_);
      if (has_target_last_) std::swap(target_, source_);
    }
    require(target_.kind != Operand::Kind::Constant, target_,
            has_target_last_ ? "the destination, which comes last in X86_64,"
                             : "the destination, which comes first in X86,");
    require(target_.kind != Operand::Kind::Memory || source_.kind != Operand::Kind::Memory, source_,
            "a register or a constant");
    bits_ = suffix_bits != 0    ? suffix_bits
            : target_.bits != 0 ? target_.bits
            : source_.bits != 0 ? source_.bits
                                : usual_bits;
  }

  [[nodiscard]] Place place_of(const Operand& operand) const { return {operand.value, bits_}; }

  Expr read(const Operand& operand) {
    if (operand.kind == Operand::Kind::Memory) return out_.load(place_of(operand));
    return operand.kind == Operand::Kind::Register ? out_.get(operand.named) : operand.value;
  }

  void write(const Operand& operand, Expr value) {
    if (operand.kind == Operand::Kind::Memory) return out_.store(place_of(operand), std::move(value));
    const int bits = std::min(bits_, operand.named.bits);
    if (bits >= 32) return out_.set({operand.named.number, bits}, std::move(value));
    const Expr upper = compute(AndNot, 64, out_.get(operand.named), zero_extended(number(-1), bits));
    out_.set({operand.named.number}, compute(Or, 64, upper, zero_extended(std::move(value), bits)));
  }

  /// The place of the target, if the instruction is atomic.
  std::optional<Place> locked_place() {
    if (!is_locked_ || target_.kind != Operand::Kind::Memory) return std::nullopt;
    has_used_lock_ = true;
    return Place{target_.value, bits_, Order::Plain, Tag::Exclusive};
  }

  /// Changes the target to `target FUNCTION operand`, and gives its old value.
  Expr change_target(Function function, const Expr& operand) {
    if (const std::optional<Place> place = locked_place()) return out_.update(*place, function, operand);
    Expr old = out_.keep(read(target_), "old");
    write(target_, compute(function, bits_, old, operand));
    return old;
  }

  void run(const SizedInstruction& row) {
    switch (row.form) {
      case Form::Move:
        return write(target_, read(source_));
      case Form::Address:
        require(source_.kind == Operand::Kind::Memory, source_, "an address");
        return write(target_, source_.value);
      case Form::Compare: {
        const Expr left = read(target_);
        return set_flags(out_, row.function, bits_, left, read(source_), Carry::AsBorrow);
      }
      case Form::Compute: {
        const Expr right = out_.keep(read(source_), "operand");
        return set_flags(out_, row.function, bits_, change_target(row.function, right), right,
                         Carry::AsBorrow);
      }
      case Form::Step:
        return set_flags(out_, row.function, bits_, change_target(row.function, number(1)), number(1),
                         Carry::Unchanged);
      case Form::Negate:
        return set_flags(out_, Subtract, bits_, number(0), change_target(row.function, number(0)),
                         Carry::AsBorrow);
      case Form::Invert:
        change_target(row.function, number(-1));
        return;
      case Form::Shift:
        return shift(row.function);
      case Form::SetBit:
        return change_bit(row.function);
      case Form::Exchange:
      case Form::ExchangeAdd:
        return exchange(row.function);
      case Form::CompareExchange:
        return compare_exchange();
    }
  }

  /// A constant from `least` to one less than the width.
  [[nodiscard]] Value bit_count(Value least) const {
    require(source_.kind == Operand::Kind::Constant && source_.value.value >= least &&
                source_.value.value < bits_,
            source_, "a constant that is less than the width");
    return source_.value.value;
  }

  static Expr has_bit(const Expr& value, Value bit) {
    return is_below(number(0), compute(And, 64, value, compute(ShiftLeft, 64, number(1), number(bit))));
  }

  void shift(Function function) {
    const Value count = bit_count(1);
    const Expr old = change_target(function, number(count));
    const Expr result = compute(function, bits_, old, number(count));
    set_flags(out_, Replace, bits_, old, result, Carry::Unchanged);
    set_below(out_, has_bit(old, function == ShiftLeft ? bits_ - count : count - 1));
    set_overflow(out_, has_bit(compute(Xor, 64, old, result), bits_ - 1));
  }

  void change_bit(Function function) {
    const Value bit = bit_count(0);
    set_below(out_, has_bit(change_target(function, compute(ShiftLeft, 64, number(1), number(bit))), bit));
  }

  void exchange(Function function) {
    if (function == Replace) {
      if (source_.kind == Operand::Kind::Memory) std::swap(target_, source_);
      is_locked_ = true;
    }
    require(source_.kind == Operand::Kind::Register, source_, "a register");
    const Expr operand = out_.keep(read(source_), "operand");
    const Expr old = change_target(function, operand);
    if (function == Add) set_flags(out_, Add, bits_, old, operand, Carry::AsBorrow);
    if (target_.kind == Operand::Kind::Memory || target_.named.number != source_.named.number)
      write(source_, old);
  }

  void compare_exchange() {
    // herd7 wants the address first in either syntax.
    if (source_.kind == Operand::Kind::Memory) std::swap(target_, source_);
    require(source_.kind == Operand::Kind::Register, source_, "a register");
    require(target_.kind == Operand::Kind::Memory, target_, "an address");
    const Operand held{.kind = Operand::Kind::Register, .named = {accumulator, bits_}};
    const Expr expected = read(held);
    const std::optional<Place> place = locked_place();
    const Expr old = place ? out_.compare_exchange(*place, expected, read(source_)) : read(target_);
    if (!place) write(target_, select(is_equal(old, expected, bits_), read(source_), old));
    set_flags(out_, Subtract, bits_, expected, old, Carry::AsBorrow);
    // On success the accumulator is not written, so its upper half stays.
    out_.guard(Expr::negation(is_equal(old, expected, bits_)));
    write(held, old);
  }

  Assembler& out_;
  bool has_target_last_;
  bool is_locked_ = false;
  bool has_used_lock_ = false;
  Operand target_;
  Operand source_;
  int bits_ = 32;
};

constexpr auto left_out = std::to_array<LeftOut>({
    {" invlpg ", "page tables"},
    {" clflush clflushopt clwb ", "instruction fetches and the upkeep of caches"},
    {" cmpxchg8b cmpxchg16b ", "mixed sizes"},
    {" movnti movntil movntiq movntdq movntdqa ", "non-temporal accesses"},
    {" call callq ", "calls and computed jumps"},
});

std::string intel_name(int number) {
  std::string name(register_name(number, 32));
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  return name;
}

}  // namespace
}  // namespace x86

const Architecture x86_architecture = {
    x86::find_register, x86::intel_name,
    [](std::string_view mnemonic, Assembler& out) { return x86::Reader(out, false).read(mnemonic); },
    x86::left_out};

const Architecture x86_64_architecture = {
    x86::find_register, [](int number) { return std::string(x86::register_name(number, 64)); },
    [](std::string_view mnemonic, Assembler& out) { return x86::Reader(out, true).read(mnemonic); },
    x86::left_out};

}  // namespace fenceline::parse::assembly
