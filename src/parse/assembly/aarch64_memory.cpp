// AArch64's loads, stores, atomics and barriers.

#include <array>

#include "parse/assembly/aarch64.hpp"
#include "parse/assembly/names.hpp"

namespace fenceline::parse::assembly::aarch64 {
namespace {

/// What follows the stem of a load or a store. With no bits, the size is the register's.
struct SizeSuffix {
  std::string_view name;
  int bits = 0;
  bool is_signed = false;
};
constexpr auto size_suffixes = std::to_array<SizeSuffix>(
    {{""}, {"b", 8}, {"h", 16}, {"sb", 8, true}, {"sh", 16, true}, {"sw", 32, true}});

struct Transfer {
  std::string_view name;
  Order order = Order::Plain;
  Tag mark = Tag::Any;
  bool is_pair = false;
};
constexpr auto transfers = std::to_array<Transfer>({
    {"ldr"},
    {"str"},
    {"ldur"},
    {"stur"},
    {"ldar", Order::Acquire},
    {"stlr", Order::Release},
    {"stlur", Order::Release},
    {"ldapr", Order::Acquire, Tag::AcquirePc},
    {"ldapur", Order::Acquire, Tag::AcquirePc},
    {"ldxr", Order::Plain, Tag::Exclusive},
    {"ldaxr", Order::Acquire, Tag::Exclusive},
    {"stxr", Order::Plain, Tag::Exclusive},
    {"stlxr", Order::Release, Tag::Exclusive},
    {"ldp", Order::Plain, Tag::Any, true},
    {"stp", Order::Plain, Tag::Any, true},
});

/// After `LD` or `ST`.
constexpr auto atomic_functions = std::to_array<Word<Function>>({
    {"add", Function::Add},
    {"clr", Function::AndNot},
    {"eor", Function::Xor},
    {"set", Function::Or},
    {"smax", Function::Maximum},
    {"smin", Function::Minimum},
    {"umax", Function::MaximumUnsigned},
    {"umin", Function::MinimumUnsigned},
});

/// In the order of the tags from `DmbSy` on, and of those from `DsbSy` on.
constexpr std::array<std::string_view, 12> barrier_options = {
    "sy", "ld", "st", "osh", "oshld", "oshst", "ish", "ishld", "ishst", "nsh", "nshld", "nshst"};

struct Address {
  Expr value;
  /// What an indexed form writes back.
  Register base;
  std::optional<Expr> next_base;
};

Address read_address(Assembler& out) {
  Tokens& tokens = out.tokens();
  tokens.expect("[");
  const Register base = out.read_register();
  Address address{out.get(base), base};
  if (tokens.accept(","))
    address.value = compute(Function::Add, 64, std::move(address.value), read_shifted_operand(out, 64));
  tokens.expect("]");
  if (tokens.accept("!")) {
    address.next_base = address.value;
  } else if (tokens.accept(",")) {
    address.next_base = compute(Function::Add, 64, out.get(base), number(out.read_immediate()));
  }
  return address;
}

/// The address of an instruction that has no indexed form.
Expr read_plain_address(Assembler& out) {
  Address address = read_address(out);
  if (address.next_base) out.tokens().fail(out.cell(), "this instruction cannot write its address back");
  return std::move(address.value);
}

void read_transfer(const Transfer& row, const SizeSuffix& size, Assembler& out) {
  const bool loads = row.name.starts_with("ld");
  const bool is_exclusive = row.mark == Tag::Exclusive;
  if (is_exclusive && !loads) {
    const Register status = out.read_register_and_comma();
    const Register source = out.read_register_and_comma();
    const Place place{read_plain_address(out), size.bits != 0 ? size.bits : source.bits, row.order};
    return out.set(status, out.store_exclusive(place, out.get(source)));
  }
  std::vector<Register> registers = {out.read_register_and_comma()};
  if (row.is_pair) registers.push_back(out.read_register_and_comma());
  Address address = read_address(out);
  if (address.next_base) address.next_base = out.keep(std::move(*address.next_base), "next base");
  if (row.is_pair) address.value = out.keep(std::move(address.value), "address");
  Place place{std::move(address.value), size.bits != 0 ? size.bits : registers[0].bits, row.order, row.mark};
  for (const Register one : registers) {
    if (loads) {
      Expr read = is_exclusive ? out.load_exclusive(place) : out.load(place);
      out.set(one, size.is_signed ? sign_extended(std::move(read), place.bits)
                                  : zero_extended(std::move(read), place.bits));
    } else {
      out.store(place, out.get(one));
    }
    if (row.is_pair)
      place.address = compute(Function::Add, 64, std::move(place.address), number(place.bits / 8));
  }
  if (address.next_base) out.set(address.base, std::move(*address.next_base));
}

/// With no function, it is a compare-and-swap.
void read_atomic(std::optional<Function> function, bool has_target, Place place, Assembler& out) {
  const Register first = out.read_register_and_comma();
  const Register second = has_target ? out.read_register_and_comma() : Register{Register::zero};
  const Register target = function ? second : first;
  const bool returns_nothing = target.number == Register::zero;
  if (returns_nothing) place.order = releases(place.order) ? Order::Release : Order::Plain;
  if (place.bits == 0) place.bits = first.bits;
  place.address = read_plain_address(out);
  if (function)
    return out.set(target,
                   zero_extended(out.update(place, *function, out.get(first), returns_nothing), place.bits));

  const Expr expected = zero_extended(out.get(first), place.bits);
  const Expr old =
      zero_extended(out.compare_exchange(place, expected, out.get(second), returns_nothing), place.bits);
  if (returns_nothing) return;
  // Where the two are equal, the processor may leave the register as it is. Then the read only picks it.
  const RegisterId is_left = out.hidden("left as it is");
  out.emit(Choose{is_left});
  const Expr left_as_it_is = out.pick(is_equal(old, expected), expected, old);
  out.set(target, out.pick(Expr::of(is_left, bool_type), left_as_it_is, old));
}

/// `SWP`, `CAS`, `LDADD` or `STADD` and their like; then `A`, `L` or `AL`; then `B` or `H`.
bool read_any_atomic(std::string_view mnemonic, Assembler& out) {
  Place place{.bits = strip_suffix(mnemonic, "b") ? 8 : strip_suffix(mnemonic, "h") ? 16 : 0};
  const bool has_release = strip_suffix(mnemonic, "l");
  const bool has_acquire = strip_suffix(mnemonic, "a");
  place.order = has_acquire   ? (has_release ? Order::AcqRel : Order::Acquire)
                : has_release ? Order::Release
                              : Order::Plain;
  if (mnemonic == "swp" || mnemonic == "cas") {
    read_atomic(mnemonic == "swp" ? std::optional(Function::Replace) : std::nullopt, true, place, out);
    return true;
  }
  const bool has_target = strip_prefix(mnemonic, "ld");
  if (!has_target && (has_acquire || !strip_prefix(mnemonic, "st"))) return false;
  const auto* const row = find_row(atomic_functions, mnemonic);
  if (row != nullptr) read_atomic(row->meaning, has_target, place, out);
  return row != nullptr;
}

void read_barrier(Tag first, Assembler& out) {
  Tokens& tokens = out.tokens();
  if (!tokens.at(Token::Kind::Name) || tokens.peek().starts_line) return out.fence(first);
  const auto* const option = std::ranges::find(barrier_options, lower_case(tokens.peek().text));
  if (option == barrier_options.end() || (first == Tag::Isb && option != barrier_options.begin()))
    tokens.expected(first == Tag::Isb ? "'SY'"
                                      : "a barrier's option, such as 'SY', 'ISH', 'ISHLD' or 'ISHST'");
  tokens.next();
  out.fence(first + static_cast<int>(option - barrier_options.begin()));
}

}  // namespace

bool read_memory_instruction(std::string_view mnemonic, Assembler& out) {
  for (const SizeSuffix& size : size_suffixes) {
    std::string_view stem = mnemonic;
    const Transfer* const row = strip_suffix(stem, size.name) ? find_row(transfers, stem) : nullptr;
    if (row == nullptr || (size.is_signed && !stem.starts_with("ld"))) continue;
    read_transfer(*row, size, out);
    return true;
  }
  if (mnemonic == "dmb" || mnemonic == "dsb" || mnemonic == "isb") {
    read_barrier(mnemonic == "dmb" ? Tag::DmbSy : mnemonic == "dsb" ? Tag::DsbSy : Tag::Isb, out);
  } else if (mnemonic == "clrex") {
    out.clear_reservation();
  } else {
    return read_any_atomic(mnemonic, out);
  }
  return true;
}

}  // namespace fenceline::parse::assembly::aarch64
