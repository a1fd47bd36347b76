// Inline assembly: the forms that do nothing, and the fences.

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

}  // namespace

Registers translate_assembly(Translation& in, Node call, Node assembly) {
  const auto [text, constraints] = parse_assembly(in.llvm.text_of(assembly));
  const std::string instruction = squeezed(text);
  const bool clobbers_memory = std::ranges::count(constraints, "~{memory}") > 0;
  if (std::ranges::count(idle_instructions, instruction) > 0) {
    if (clobbers_memory) in.out.emit({.op = Opcode::CompilerFence});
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
