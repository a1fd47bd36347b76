// Inline assembly: the forms that do nothing, the fences, the bit scans and the time stamp counter.

#include <fmt/format.h>

#include <charconv>

#include "ir/translation.hpp"

namespace fenceline::ir {
namespace {

/// Without blanks, and in lower case.
constexpr std::array idle_instructions = {"", "nop", "pause", "repnop", "yield", "isb", "isbsy"};
constexpr std::array<std::pair<std::string_view, Order>, 6> fence_instructions = {
    {{"mfence", Order::SeqCst},
     {"lfence", Order::Acquire},
     {"sfence", Order::Release},
     {"dmbish", Order::SeqCst},
     {"dmbsy", Order::SeqCst},
     {"dmbishld", Order::Acquire}}};

struct Assembly {
  std::string text;
  std::vector<std::string> constraints;
};

/// An older C interface gives it only as LLVM prints it: `asm sideeffect "text", "constraints"`.
Assembly parse_assembly(const std::string& printed) {
  const std::size_t constraints = printed.rfind("\", \"");
  const std::size_t text = printed.rfind('"', constraints - 1) + 1;
  Assembly assembly;
  for (std::size_t at = text; at < constraints; ++at) {
    unsigned code = static_cast<unsigned char>(printed[at]);
    if (code == '\\' && printed[++at] != '\\')
      at = std::from_chars(&printed[at], &printed[at + 2], code, 16).ptr - printed.data() - 1;
    assembly.text += static_cast<char>(code);
  }
  for (std::size_t at = constraints + 4; at < printed.size() - 1;) {
    const std::size_t end = printed.find_first_of(",\"", at);
    assembly.constraints.push_back(printed.substr(at, end - at));
    at = end + 1;
  }
  return assembly;
}

/// Without comments and what only separates words.
std::string squeezed(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto letter = static_cast<unsigned char>(text[at]);
    if (text.substr(at).starts_with("/*")) {
      at = std::min(text.find("*/", at), text.size()) + 1;
    } else if (letter == '#') {
      at = std::min(text.find('\n', at), text.size());
    } else if (std::isspace(letter) == 0 && letter != ';') {
      result += static_cast<char>(std::tolower(letter));
    }
  }
  return result;
}

/// `lock; addl $0, -4(%rsp)` and the like, which change nothing.
bool is_locked_on_stack(std::string_view text) {
  constexpr std::array starts = {"lockaddl$$0,", "lockaddq$$0,", "lockadd$$0,",
                                 "lockorl$$0,",  "lockorq$$0,",  "lockor$$0,"};
  constexpr std::string_view ending = "(%rsp)";
  return std::ranges::any_of(starts, [&](std::string_view start) {
    return text.starts_with(start) && text.ends_with(ending) &&
           text.find_first_not_of("-0123456789", start.size()) == text.size() - ending.size();
  });
}

std::optional<Order> fence_in(std::string_view text) {
  for (const auto& [instruction, order] : fence_instructions) {
    if (text == instruction) return order;
  }
  return is_locked_on_stack(text) ? std::optional(Order::SeqCst) : std::nullopt;
}

/// An output keeps the value of the input that is tied to it. Without one it is unset.
Registers outputs_of(Translation& in, Node call, const std::vector<std::string>& constraints) {
  const TypeRef type = in.llvm.TypeOf(call);
  const bool has_several = in.llvm.GetTypeKind(type) == TypeKind::Struct;
  // By constraint. One that is in memory has an argument, and no value.
  std::map<unsigned, Registers> outputs;
  unsigned argument = 0;
  for (unsigned at = 0; at < constraints.size() && !constraints[at].starts_with('~'); ++at) {
    const std::string& constraint = constraints[at];
    if (constraint.starts_with('=') && constraint.find('*') == std::string::npos) {
      outputs.emplace(at, in.unset_for(has_several ? in.module.member_of(type, outputs.size()) : type));
      continue;
    }
    unsigned tied = no_id;
    std::from_chars(constraint.data(), constraint.data() + constraint.size(), tied);
    if (const auto output = outputs.find(tied); output != outputs.end()) {
      if (const Registers input = in.operand(call, argument); input.size() == output->second.size())
        output->second = input;
    }
    ++argument;
  }
  Registers all;
  for (const auto& [index, value] : outputs) all.insert(all.end(), value.begin(), value.end());
  return all;
}

/// `bsr` or `bsf` from operand 1 to operand 0.
struct BitScan {
  bool is_reverse;
  /// More instructions follow, which count from 1 and give 0 if no bit is set.
  bool counts_from_one;
};

std::optional<BitScan> bit_scan_in(std::string_view text) {
  for (const std::string_view name : {"bsr", "bsf"}) {
    for (const std::string_view size : {"", "w", "l", "q"}) {
      const std::string scan = fmt::format("{}{}$1,$0", name, size);
      const std::string rest = fmt::format("jnz1fxor{0}$0,$0sub{0}$$1,$01:add{0}$$1,$0", size);
      if (text == scan || text == scan + rest) return BitScan{name == "bsr", text != scan};
    }
  }
  return std::nullopt;
}

/// Whether it has one result, and its first input is a value of the same type.
bool maps_integer(const Translation& in, Node call, const std::vector<std::string>& constraints) {
  const TypeRef type = in.llvm.TypeOf(call);
  return in.llvm.GetTypeKind(type) == TypeKind::Integer && in.llvm.GetNumArgOperands(call) > 0 &&
         in.llvm.TypeOf(in.llvm.GetOperand(call, 0)) == type && !constraints[1].starts_with('=');
}

/// A scan of 0 leaves its output as it was.
Registers scan_bits(Translation& in, Node call, BitScan scan, const Registers& before) {
  Integers& integers = in.integers;
  const Number source = in.number_of(in.llvm.GetOperand(call, 0));
  const auto constant = [&](unsigned value) { return integers.constant(value, source.bits); };
  // It has a 1 at the bit that is looked for, and at each below.
  Number mask = source;
  if (scan.is_reverse) {
    for (unsigned step = 1; step < source.bits; step *= 2)
      mask = integers.bitwise(Opcode::Or, mask, integers.shift_right(mask, step));
  } else {
    mask = integers.bitwise(Opcode::Xor, source, integers.subtract(source, constant(1)));
  }
  const Number place = integers.count_ones(mask);
  const Register is_zero = integers.is_zero(source);
  if (scan.counts_from_one) return integers.select(is_zero, constant(0), place).words;
  return integers.select(is_zero, {before, source.bits}, integers.subtract(place, constant(1))).words;
}

/// Whether its only operands are the two registers that `rdtsc` writes.
bool takes_time_stamp(const std::vector<std::string>& constraints) {
  return constraints.size() >= 2 && constraints[0] == "={ax}" && constraints[1] == "={dx}" &&
         (constraints.size() == 2 || constraints[2].starts_with('~'));
}

Registers read_time_stamp(Translation& in) {
  return registers_of(in.integers.split({call_runtime(in, "fenceline_read_clock", {}, 1), 64}, 32));
}

}  // namespace

Registers translate_assembly(Translation& in, Node call, Node assembly) {
  const auto [text, constraints] = parse_assembly(in.llvm.text_of(assembly));
  const std::string instruction = squeezed(text);
  const bool clobbers_memory = std::ranges::count(constraints, "~{memory}") > 0;
  const std::optional<BitScan> scan =
      maps_integer(in, call, constraints) ? bit_scan_in(instruction) : std::nullopt;
  const bool reads_time = instruction == "rdtsc" && takes_time_stamp(constraints);
  if (scan || reads_time || std::ranges::count(idle_instructions, instruction) > 0) {
    if (clobbers_memory) in.out.emit({.op = Opcode::CompilerFence});
    if (scan) return scan_bits(in, call, *scan, outputs_of(in, call, constraints));
    if (reads_time) return read_time_stamp(in);
  } else if (const std::optional<Order> order = fence_in(instruction); order && clobbers_memory) {
    emit_fence(in, *order);
  } else {
    std::string shown;
    for (const char letter : text) {
      const bool is_blank = std::isspace(static_cast<unsigned char>(letter)) != 0;
      if (!is_blank || (!shown.empty() && !shown.ends_with(' '))) shown += is_blank ? ' ' : letter;
    }
    shown.erase(shown.find_last_not_of(' ') + 1);
    throw Unsupported{
        fmt::format("the inline assembly '{}'{}", shown, order ? " without a \"memory\" clobber" : "")};
  }
  return outputs_of(in, call, constraints);
}

}  // namespace fenceline::ir
