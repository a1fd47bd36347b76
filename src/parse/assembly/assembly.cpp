// A test in herd7's format for a CPU: its declarations, its row of threads, and what follows its condition.

#include <fmt/format.h>

#include <array>

#include "parse/assembly/assembler.hpp"
#include "parse/assembly/names.hpp"
#include "parse/assembly/sizes.hpp"
#include "parse/columns/placement.hpp"
#include "parse/columns/rows.hpp"
#include "parse/condition.hpp"
#include "parse/front_ends.hpp"

namespace fenceline::parse {
namespace assembly {
namespace {

constexpr auto declared_types = std::to_array<Word<IntType>>({
    {"char", {8, true}},
    {"short", {16, true}},
    {"int", int_type},
    {"long", long_type},
    {"unsigned", unsigned_type},
    {"int8_t", {8, true}},
    {"int16_t", {16, true}},
    {"int32_t", int_type},
    {"int64_t", long_type},
    {"intptr_t", long_type},
    {"uint8_t", {8, false}},
    {"uint16_t", {16, false}},
    {"uint32_t", unsigned_type},
    {"uint64_t", {64, false}},
    {"uintptr_t", {64, false}},
});

/// The words that herd7 has for what is beyond user level, in declarations and in conditions.
constexpr auto system_words = std::to_array<Word<std::string_view>>({
    {"pte", "page tables"},
    {"ttd", "page tables"},
    {"pa", "page tables"},
    {"phy", "page tables"},
    {"pteval_t", "page tables"},
    {"tag", "memory tags"},
    {"fault", "faults"},
    {"ins_t", "instruction fetches"},
    {"instr", "instruction fetches"},
});

const Architecture& architecture_of(const Program& program) {
  if (program.language == Language::AArch64) return aarch64_architecture;
  if (program.language == Language::Riscv) return riscv_architecture;
  if (program.language == Language::Power) return power_architecture;
  const Source& source = *program.source;
  const std::uint32_t header = skip_blanks(source, source.start(), Syntax::CLike);
  return source.text()[header + std::string_view("X86").size()] == '_' ? x86_64_architecture
                                                                       : x86_architecture;
}

/// Leaves out what old tests say to other tools: `<< ... >>`, and the expectations after `with`. Their
/// `final` is `exists`.
std::vector<Token> without_remarks(std::vector<Token> tokens, Span outcome) {
  std::size_t kept = 0;
  bool is_after_final = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const auto skip_until = [&](const auto& is_last) {
      while (tokens[at + 1].kind != Token::Kind::End && tokens[at + 1].span.begin != outcome.begin &&
             !is_last())
        ++at;
    };
    Token& token = tokens[at];
    if (token.starts_line && token.text == "<<") {
      skip_until([&] { return tokens[at].text == ">" && tokens[at - 1].text == ">"; });
    } else if (is_after_final && token.text == "with") {
      skip_until([&] { return tokens[at + 1].text == "<<"; });
    } else {
      if (token.starts_line && token.text == "final" && tokens[at + 1].text != ":" &&
          tokens[at + 1].text != "=") {
        token.text = "exists";
        is_after_final = true;
      }
      tokens[kept++] = token;
    }
  }
  tokens.resize(kept);
  return tokens;
}

class AssemblyParser {
 public:
  AssemblyParser(Program& program, std::uint32_t offset)
      : program_(program),
        architecture_(architecture_of(program)),
        tokens_(*program.source,
                without_remarks(tokenize(*program.source, offset, Syntax::Columns), program.condition.span)),
        memory_(program) {}

  void parse(bool holds_places) {
    refuse_system_words();
    skip_blocks(tokens_);
    read_threads();
    const std::size_t rows = tokens_.position();
    tokens_.rewind(0);
    read_blocks(tokens_, [&] { read_declaration(); });
    tokens_.rewind(rows);
    read_rows(tokens_,
              {.code = [&](ThreadId thread) -> ColumnCode& { return threads_[thread]; },
               .read_instruction = [&](ThreadId thread) { threads_[thread].read_instruction(); },
               .holds_places = holds_places},
              program_);
    for (Assembler& thread : threads_) thread.resolve_jumps();
    memory_.refuse_numbers_like_addresses();
    const Pointers pointers = follow_pointers(program_);
    settle_sizes(memory_, pointers, program_);
    parse_condition(tokens_,
                    {.local =
                         [&](ThreadId thread, const std::string& name) {
                           return threads_[thread].observe(name, pointers.in_registers[thread]);
                         },
                     .locals = [&](ThreadId thread) { return threads_[thread].register_names(); },
                     .names_are_addresses = true,
                     .compares_bits = true,
                     .register_number =
                         [&](std::string_view name) {
                           return architecture_.find_register(lower_case(name)).value().number;
                         }},
                    program_);
  }

 private:
  void refuse_system_words() const {
    for (std::size_t at = 0; tokens_.peek(at).kind != Token::Kind::End; ++at) {
      const Token& token = tokens_.peek(at);
      const std::string_view next = tokens_.peek(at + 1).text;
      if (token.kind != Token::Kind::Name ||
          (next != "(" && !token.text.ends_with("_t") && token.text != "instr"))
        continue;
      if (const auto* const word = find_row(system_words, lower_case(token.text)))
        refuse(tokens_, token.span, word->meaning);
    }
  }

  void read_threads() {
    do {
      const Token& token = tokens_.peek();
      const int alone = static_cast<int>(program_.threads.size());
      add_thread(program_, {alone, alone}, token.span);
      const std::string& name = program_.threads.back().name;
      if (tokens_.peek(1).text == ".") refuse(tokens_, token.span.to(tokens_.peek(2).span), "faults");
      if (!tokens_.accept(name) && !tokens_.accept(name.substr(1)))
        tokens_.expected(fmt::format("the thread '{}'", name));
    } while (tokens_.accept("|"));
    if (!tokens_.accept(";")) tokens_.expected("'|' or ';'");
    threads_.reserve(program_.threads.size());
    for (std::size_t i = 0; i < program_.threads.size(); ++i)
      threads_.emplace_back(tokens_, program_, ThreadId(i), architecture_, memory_, symbolic_);
  }

  void read_declaration() {
    const std::optional<IntType> type = read_type();
    if (tokens_.peek(1).text == ":") {
      Assembler& thread = threads_[read_thread_name(tokens_, program_)];
      tokens_.next();
      tokens_.accept("%");
      const Token& name = tokens_.expect(Token::Kind::Name, "a register");
      thread.initialise(name, type, tokens_.accept("=") ? std::optional(read_value()) : std::nullopt);
    } else if (tokens_.accept("%")) {
      const Token& name = tokens_.expect(Token::Kind::Name, "a symbolic register");
      if (symbolic_.size() == limits::symbolic_registers)
        tokens_.fail(name.span,
                     fmt::format("more symbolic registers than the limit of {}", limits::symbolic_registers));
      if (!symbolic_.emplace(name.text, tokens_.accept("=") ? read_value() : 0).second)
        tokens_.fail(name.span, fmt::format("'{}' already has an initial value", name.text));
    } else {
      read_location(type);
    }
  }

  std::optional<IntType> read_type() {
    const Token& next = tokens_.peek(1);
    const bool has_type = tokens_.at(Token::Kind::Name) && !next.starts_line &&
                          (next.kind == Token::Kind::Name || next.kind == Token::Kind::Number ||
                           next.text == "*" || next.text == "%");
    if (!has_type) return std::nullopt;
    if (tokens_.peek().text.find("128") != std::string_view::npos)
      refuse(tokens_, tokens_.peek().span, "values of 128 bits");
    const auto* const row = find_row(declared_types, tokens_.peek().text);
    if (row == nullptr) tokens_.expected("a type such as 'int' or 'uint64_t'");
    IntType type = row->meaning;
    if (tokens_.next().text == "unsigned") {
      if (const auto* const size = find_row(declared_types, tokens_.peek().text)) {
        type.bits = size->meaning.bits;
        tokens_.next();
      }
    }
    while (tokens_.accept("*")) type = long_type;
    return type;
  }

  void read_location(std::optional<IntType> type) {
    const bool is_bracketed = tokens_.accept("[");
    const Token& name = tokens_.expect(Token::Kind::Name, "a declaration such as 'x = 0;' or '0:r1 = x;'");
    if (is_bracketed) tokens_.expect("]");
    std::optional<std::size_t> length;
    if (tokens_.accept("[")) {
      if (!type) tokens_.fail(name.span, "an array needs a type, as in 'int a[2] = {1, 2};'");
      length = threads_.front().read_bounded(1, limits::array_cells, "the length of an array");
      tokens_.expect("]");
    }
    // The location comes before those that its value names.
    memory_.address_of(name);
    std::vector<Value> values;
    if (tokens_.accept("=")) {
      const bool is_list = tokens_.accept("{");
      do {
        values.push_back(read_value());
      } while (is_list && tokens_.accept(","));
      if (is_list) tokens_.expect("}");
    }
    memory_.declare(name, type, length, values);
  }

  /// A number, or the address of a location.
  Value read_value() {
    const Span start = tokens_.peek().span;
    if (tokens_.peek(1).text == ":") {
      const bool is_tagged =
          tokens_.at(Token::Kind::Name) && !numbered(tokens_.peek().text, "P", limits::threads);
      refuse(tokens_, start.to(tokens_.peek(2).span), is_tagged ? "memory tags" : "instruction fetches");
    }
    if (tokens_.at("(")) refuse(tokens_, start, "page tables");
    if (tokens_.at("NOP")) refuse(tokens_, start, "instruction fetches");
    if (!tokens_.accept("&") && !tokens_.at(Token::Kind::Name)) {
      const Value value = read_constant(tokens_);
      memory_.note_number(value, start);
      return value;
    }
    const Value address = memory_.address_of(tokens_.expect(Token::Kind::Name, "a location"));
    return tokens_.accept("+") ? apply(Op::Add, long_type, address, read_constant(tokens_)) : address;
  }

  Program& program_;
  const Architecture& architecture_;
  Tokens tokens_;
  Memory memory_;
  SymbolicRegisters symbolic_;
  std::vector<Assembler> threads_;
};

}  // namespace
}  // namespace assembly

void parse_assembly(Program& program, std::uint32_t offset, const Sites* editable) {
  assembly::AssemblyParser(program, offset).parse(editable != nullptr);
}

}  // namespace fenceline::parse
