// As for spirv-as, lines mean nothing: an instruction starts at `%id =`, or at a word such as `OpName`.

#include "spirv/module.hpp"

#include "spirv/literals.hpp"

namespace fenceline::spirv {
namespace {

bool is_opcode(std::string_view word) {
  return word.size() > 2 && word.starts_with("Op") && word[2] >= 'A' && word[2] <= 'Z';
}

bool has_result_type(std::string_view op) {
  return !op.starts_with("OpType") && op != "OpLabel" && op != "OpString" && op != "OpExtInstImport" &&
         op != "OpDecorationGroup";
}

std::string_view short_name_of_set(std::string_view set) {
  if (set == "NonSemantic.Shader.DebugInfo.100" || set == "OpenCL.DebugInfo.100" || set == "DebugInfo")
    return "Debug";
  if (set.starts_with("NonSemantic.ClspvReflection.")) return "Clspv";
  return set.starts_with("NonSemantic.") ? "NonSemantic" : set;
}

}  // namespace

bool has_flag(std::string_view mask, std::string_view flag) {
  for (std::size_t at = 0; at < mask.size(); at = std::min(mask.find('|', at), mask.size()) + 1) {
    if (mask.substr(at).starts_with(flag)) return true;
  }
  return false;
}

Module::Module(const Assembly& text) : assembly(text) {
  group(split());
  definitions_.resize(id_count());
  for (const Instruction& instruction : instructions) {
    if (instruction.result == absent) continue;
    if (std::exchange(definitions_[instruction.result], &instruction) != nullptr)
      throw error(instruction.span, fmt::format("{} is defined twice", spelling(instruction.result)));
  }
  for (Instruction& instruction : instructions) {
    normalize(instruction);
    note(instruction);
  }
}

Span Module::span_of(std::string_view text) const {
  const auto begin = static_cast<std::uint32_t>(text.data() - assembly.source->text().data());
  return {begin, static_cast<std::uint32_t>(begin + text.size())};
}

Id Module::intern(std::string_view spelling) {
  const auto [entry, is_new] = ids_.try_emplace(spelling, spellings_.size());
  if (is_new) spellings_.push_back(spelling);
  return entry->second;
}

Id Module::find(std::string_view spelling) const {
  const auto entry = ids_.find(spelling);
  return entry == ids_.end() ? absent : entry->second;
}

std::vector<Operand> Module::split() {
  constexpr std::string_view blanks = " \t\r\n\f\v";
  const std::string_view text = assembly.source->text();
  std::vector<Operand> words;
  for (std::size_t at = assembly.source->start(); (at = text.find_first_not_of(blanks, at)) < text.size();) {
    std::size_t end = at + 1;
    if (text[at] == '"') {
      while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
      if (end++ >= text.size()) throw error(span_of(text.substr(at, 1)), "this string has no end");
    } else {
      end = std::min(text.find_first_of(text[at] == ';' ? "\r\n" : " \t\r\n\f\v;", at), text.size());
    }
    const std::string_view word = text.substr(at, end - at);
    if (word[0] == '!') throw error(span_of(word), "raw words are not supported: assemble the file first");
    if (word[0] == ';') {
      comments.push_back(span_of(word.substr(1)));
    } else {
      words.push_back({word, word[0] == '%' ? intern(word) : absent});
    }
    at = end;
  }
  return words;
}

void Module::group(std::span<const Operand> words) {
  const auto names_result = [&](std::size_t at) {
    return at + 1 < words.size() && words[at + 1].text == "=";
  };
  for (std::size_t at = 0; at < words.size();) {
    Instruction& instruction = instructions.emplace_back();
    instruction.span = span_of(words[at].text);
    if (names_result(at) && words[at].id != absent) {
      instruction.result = words[at].id;
      at += 2;
    }
    if (at == words.size() || !is_opcode(words[at].text))
      throw error(span_of(words[std::min(at, words.size() - 1)].text), "expected an instruction");
    instruction.op = words[at].text;
    for (++at; at < words.size() && !is_opcode(words[at].text) && !names_result(at); ++at)
      instruction.operands.push_back(words[at]);
    if (instruction.result != absent && has_result_type(instruction.op)) {
      instruction.type = id(instruction, 0);
      instruction.operands.erase(instruction.operands.begin());
    }
  }
}

void Module::normalize(Instruction& instruction) const {
  std::ptrdiff_t used = 0;
  if (instruction.op == "OpSpecConstantOp") {
    instruction.op = fmt::format("Op{}", word(instruction, 0));
    used = 1;
  } else if (instruction.op.starts_with("OpExtInst") && instruction.op != "OpExtInstImport") {
    const Instruction* const import = follow(instruction, 0, "OpExtInstImport");
    if (import == nullptr) throw error(instruction.span, "expected the id of an OpExtInstImport");
    const std::string_view quoted = word(*import, 0);
    const std::string_view set = short_name_of_set(quoted.substr(1, quoted.size() - 2));
    instruction.op = set == "NonSemantic" ? set : fmt::format("{:.64} {}", set, word(instruction, 1));
    used = set == "NonSemantic" ? 1 : 2;
  }
  instruction.operands.erase(instruction.operands.begin(), instruction.operands.begin() + used);
}

void Module::decorate(Id id, std::uint32_t member, const Instruction& instruction, std::size_t first) {
  decorations_[{id, member}][word(instruction, first)] = {&instruction, first + 1};
}

void Module::copy_decorations(Id group, Id id, std::uint32_t member) {
  // More than SPIR-V can put on one thing.
  constexpr std::size_t most_decorations = 64;
  const auto copy = decorations_[{group, absent}];
  if (copy.size() > most_decorations) throw error("a group has too many decorations");
  decorations_[{id, member}].insert(copy.begin(), copy.end());
}

void Module::note(const Instruction& instruction) {
  const std::string& op = instruction.op;
  const std::size_t count = instruction.operands.size();
  if (op == "OpName") set_name(id(instruction, 0), absent, string(instruction, 1));
  if (op == "OpMemberName") set_name(id(instruction, 0), number(instruction, 1), string(instruction, 2));
  if (op == "OpDecorate") decorate(id(instruction, 0), absent, instruction, 1);
  if (op == "OpMemberDecorate") decorate(id(instruction, 0), number(instruction, 1), instruction, 2);
  for (std::size_t at = 1; op == "OpGroupDecorate" && at < count; ++at)
    copy_decorations(id(instruction, 0), id(instruction, at), absent);
  for (std::size_t at = 1; op == "OpGroupMemberDecorate" && at < count; at += 2)
    copy_decorations(id(instruction, 0), id(instruction, at), number(instruction, at + 1));
}

std::string Module::name(Id id, std::uint32_t member) const {
  // A name is copied for each use.
  constexpr std::size_t longest_name = 256;
  const auto entry = names_.find({id, member});
  return entry == names_.end() ? "" : entry->second.substr(0, longest_name);
}

std::optional<std::string_view> Module::decoration(Id id, std::string_view kind, std::uint32_t member) const {
  const auto all = decorations_.find({id, member});
  if (all == decorations_.end() || !all->second.contains(kind)) return std::nullopt;
  const auto [instruction, operand] = all->second.at(kind);
  return operand < instruction->operands.size() ? instruction->operands[operand].text : "";
}

std::optional<std::uint32_t> Module::decoration_number(Id id, std::string_view kind,
                                                       std::uint32_t member) const {
  if (!decoration(id, kind, member)) return std::nullopt;
  const auto [instruction, operand] = decorations_.at({id, member}).at(kind);
  return number(*instruction, operand);
}

std::string_view Module::word(const Instruction& instruction, std::size_t index) const {
  if (index >= instruction.operands.size())
    throw error(instruction.span, fmt::format("{} needs more operands", instruction.op));
  return instruction.operands[index].text;
}

Id Module::id(const Instruction& instruction, std::size_t index) const {
  const std::string_view text = word(instruction, index);
  if (instruction.operands[index].id == absent) throw error(span_of(text), "expected an id, such as %1");
  return instruction.operands[index].id;
}

std::uint32_t Module::number(const Instruction& instruction, std::size_t index) const {
  const std::string_view text = word(instruction, index);
  const std::optional<std::uint64_t> value = read_integer(text, 32);
  if (!value) throw error(span_of(text), "expected a number of 32 bits");
  return static_cast<std::uint32_t>(*value);
}

std::string Module::string(const Instruction& instruction, std::size_t index) const {
  // Only names are read, and never the text of a source.
  constexpr std::size_t longest_string = 4096;
  const std::string_view text = word(instruction, index);
  if (text[0] != '"') throw error(span_of(text), "expected a string");
  std::string content;
  for (std::size_t at = 1; at + 1 < std::min(text.size(), longest_string); ++at)
    content += text[text[at] == '\\' ? ++at : at];
  return content;
}

const Instruction* Module::follow(const Instruction& instruction, std::size_t index,
                                  std::string_view op) const {
  if (index >= instruction.operands.size() || instruction.operands[index].id == absent) return nullptr;
  const Instruction* const found = definition(instruction.operands[index].id);
  return found != nullptr && found->op == op ? found : nullptr;
}

std::string Module::string_at(const Instruction& instruction, std::size_t index) const {
  const Instruction* const found = follow(instruction, index, "OpString");
  return found == nullptr ? "" : string(*found, 0);
}

std::uint32_t Module::number_at(const Instruction& instruction, std::size_t index) const {
  const Instruction* const found = follow(instruction, index, "OpConstant");
  return found == nullptr ? 0 : static_cast<std::uint32_t>(read_integer(word(*found, 0), 32).value_or(0));
}

Error Module::error(Span span, const std::string& message) const {
  return assembly.is_typed ? assembly.source->error(span, message) : error(message);
}

Error Module::error(const std::string& message) const { return Error(message, {assembly.source->name()}); }

}  // namespace fenceline::spirv
