#pragma once

#include <set>
#include <sstream>

#include "inputs.hpp"

/// Turns a line of instructions.txt into a kernel, which one warp runs. See that file.
namespace fenceline::sweep {

inline constexpr std::size_t usual_rows = 768;

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

/// All that a pattern stands for.
inline std::vector<std::string> variants_of(const std::string& pattern) {
  const std::size_t open = pattern.find('(');
  if (open == std::string::npos) return {pattern};
  const std::size_t close = pattern.find(')', open);
  const bool is_named = open > 0 && pattern[open - 1] >= 'S' && pattern[open - 1] <= 'Z';
  std::vector<std::string> variants;
  std::istringstream choices(pattern.substr(open + 1, close - open - 1) + '|');
  for (std::string choice; std::getline(choices, choice, '|');) {
    const std::string before = pattern.substr(0, open);
    const std::string after = pattern.substr(close + 1);
    for (const std::string& variant : variants_of(
             is_named ? replaced(before + after, before.substr(open - 1), choice) : before + choice + after))
      variants.push_back(variant);
  }
  return variants;
}

/// Such as "a_f32".
inline std::set<std::string> registers_in(const std::string& code) {
  std::set<std::string> names;
  for (std::size_t at = 0; (at = code.find('_', at + 1)) != std::string::npos;) {
    if (at < 2 || std::isalnum(code[at - 2]) == 0)
      names.insert(code.substr(at - 1, code.find_first_of(" ,;|.}]", at) - at + 1));
  }
  return names;
}

/// Adds the value of a register to the hash. The ISA leaves open which NaN an instruction gives.
inline std::string hashing(const std::string& name, const Format& format) {
  std::string code = format.bits == 1 ? "selp.b64 %bits, 1, 0, " + name + ";\n"
                                      : "cvt.u64.u" + std::to_string(std::max(format.width(), 16U)) +
                                            " %bits, " + name + ";\n";
  for (unsigned at = 0; at < format.count && format.fraction != 0; ++at) {
    const auto number = [&](std::uint64_t bits) { return std::to_string(bits << at * format.bits) + "U"; };
    code += "and.b64 %part, %bits, " + number(format.sign() - 1) + "; setp.gt.u64 %p, %part, " +
            number(format.infinity()) + "; @%p or.b64 %bits, %bits, " + number(format.all()) + ";\n";
  }
  return code +
         "shr.u64 %part, %hash, 29; xor.b64 %hash, %hash, %part; mad.lo.u64 %hash, %hash, %prime, %bits;\n";
}

/// The code for one row. Adds the inputs that it needs to `tables`.
inline std::string block_of(const std::string& variant, std::set<std::string>& tables) {
  std::string before;
  std::string after;
  for (const std::string& name : registers_in(variant)) {
    const Format format = format_of(name.substr(2));
    const std::string type = format.bits == 1 ? "pred" : "b" + std::to_string(std::max(format.width(), 16U));
    before += ".reg ." + type + " " + name + ";\n";
    if (name[0] == 'd' || name[0] == 'e') after += hashing(name, format);
    if (name[0] > 'c') continue;
    tables.insert(name);
    before += "mov.u64 %part, all" + name + "; add.u64 %part, %part, %row;\n";
    before += format.bits == 1 ? "ld.global.b64 %part, [%part]; setp.ne.b64 " + name + ", %part, 0;\n"
                               : "ld.global." + type + " " + name + ", [%part];\n";
  }
  return "{\n" + before + variant + "\n" + after + "}\n";
}

inline constexpr const char* frame = R"(.version 8.8
.target sm_90
.address_size 64
TABLES
.global .align 16 .b8 global_cells[512];
.visible .entry sweep(.param .u64 out) {
  .shared .align 16 .b8 shared_cells[512];
  .reg .b64 %row, %hash, %prime, %bits, %part, %global, %shared;
  .reg .b32 %lane, %digest, %high;
  .reg .pred %p;
  mov.u32 %lane, %tid.x;
  mov.u64 %global, global_cells; mad.wide.u32 %global, %lane, 16, %global;
  mov.u64 %shared, shared_cells; mad.wide.u32 %shared, %lane, 16, %shared;
  mul.wide.u32 %row, %lane, 8;
  mov.u64 %prime, 0x9E3779B97F4A7C15;
  mov.u64 %hash, %row;
ROW:
BLOCKS
  add.u64 %row, %row, 256;
  setp.lt.u64 %p, %row, 8 * ROWS;
  @%p bra ROW;
  mul.lo.u64 %hash, %hash, %prime;
  mov.b64 {%digest, %high}, %hash;
  redux.sync.add.u32 %digest, %high, -1;
  ENDING
}
)";

/// `ending` is the code that does something with `%digest`.
inline std::string kernel_of(const std::string& pattern, const std::string& ending,
                             std::size_t rows = usual_rows) {
  std::set<std::string> names;
  std::string blocks;
  for (const std::string& variant : variants_of(pattern)) blocks += block_of(variant, names);
  std::string tables;
  for (const std::string& name : names) {
    tables += ".global .u64 all" + name + "[] = {";
    for (const std::uint64_t value : inputs_of(format_of(name.substr(2)), name[0] - 'a', rows))
      tables += std::to_string(value) + "U,";
    tables.back() = '}';
    tables += ";\n";
  }
  const std::string kernel = replaced(replaced(frame, "ROWS", std::to_string(rows)), "ENDING", ending);
  return replaced(replaced(kernel, "BLOCKS", blocks), "TABLES", tables);
}

/// A line of the file is a digest of 8 digits, a blank and a pattern.
inline bool is_sweep(const std::string& line) { return !line.empty() && line[0] != '#'; }
inline std::string pattern_in(const std::string& line) { return line.substr(9); }

}  // namespace fenceline::sweep
