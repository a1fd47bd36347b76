// The layout of a PTX or Vulkan test: blocks of declarations, a row of threads, and rows of cells.

#include <fmt/format.h>

#include <algorithm>

#include "parse/columns/instructions.hpp"
#include "parse/columns/placement.hpp"
#include "parse/condition.hpp"
#include "parse/front_ends.hpp"

namespace fenceline::parse {
namespace {

class ColumnParser {
 public:
  ColumnParser(Program& program, std::uint32_t offset, bool holds_places)
      : program_(program),
        tokens_(*program.source, tokenize(*program.source, offset, Syntax::Columns)),
        locations_(program),
        ptx_(program.language == Language::Ptx),
        holds_places_(holds_places) {}

  void parse() {
    // Declarations name threads, so the row of threads is read first.
    while (tokens_.accept("{")) skip_block();
    read_thread_row(tokens_, program_);
    const std::size_t rows = tokens_.position();
    columns_.reserve(program_.threads.size());
    for (std::size_t i = 0; i < program_.threads.size(); ++i)
      columns_.emplace_back(tokens_, locations_, program_, ThreadId(i));

    tokens_.rewind(0);
    while (tokens_.accept("{")) read_block();
    tokens_.rewind(rows);
    while (!at_end_of_code()) read_row();
    for (Column& column : columns_) column.finish();
    locations_.settle_types();
    if (ptx_) check_ptx_barriers(program_);

    parse_condition(tokens_,
                    {.local = [&](ThreadId thread,
                                  const std::string& name) { return columns_[thread].find_register(name); },
                     .locals = [&](ThreadId thread) { return columns_[thread].register_names(); },
                     .alias = [&](const std::string& name) { return locations_.find(name); }},
                    program_);
  }

 private:
  void skip_block() {
    const Span open = tokens_.previous().span;
    while (!tokens_.accept("}")) {
      if (tokens_.at("{")) tokens_.expected("a declaration such as 'x = 0;', or '}'");
      if (tokens_.next().kind == Token::Kind::End) tokens_.fail(open, "this '{' is never closed");
    }
  }

  void read_block() {
    while (!tokens_.accept("}")) {
      if (tokens_.accept(";")) continue;
      read_declaration();
      if (!tokens_.at("}")) tokens_.expect(";");
    }
  }

  void read_declaration() {
    const std::string_view second = tokens_.peek(1).text;
    if (second == ":") {
      Column& column = columns_[read_thread()];
      tokens_.next();
      tokens_.accept("%");
      const Token& name = tokens_.expect(Token::Kind::Name, "a register");
      column.initialise(name, read_initial_value());
    } else if (second == "@" || second == "aliases") {
      read_alias();
    } else if (second != "=" && tokens_.accept("ssw")) {
      if (ptx_) tokens_.fail(tokens_.previous().span, "'ssw' is Vulkan's: PTX has no such relation");
      const ThreadId from = read_thread();
      const ThreadId to = read_thread();
      if (from == to) tokens_.fail(tokens_.previous().span, "a thread cannot synchronize with itself");
      program_.system_synchronized.emplace_back(from, to);
    } else {
      const bool bracketed = tokens_.accept("[");
      const Token& name = tokens_.expect(Token::Kind::Name, "a declaration such as 'x = 0;'");
      if (bracketed) tokens_.expect("]");
      const bool is_any = tokens_.at("=") && tokens_.peek(1).text == "any";
      if (is_any) tokens_.rewind(tokens_.position() + 2);
      locations_.initialise(name, is_any ? std::nullopt : std::optional(read_initial_value()));
    }
  }

  Value read_initial_value() { return tokens_.accept("=") ? read_constant(tokens_) : 0; }

  ThreadId read_thread() {
    const Token& token = tokens_.next();
    const std::string_view number = token.text.substr(token.text.starts_with('P') ? 1 : 0);
    const auto found = std::ranges::find_if(program_.threads, [&](const Thread& thread) {
      return std::string_view(thread.name).substr(1) == number;
    });
    if (found == program_.threads.end())
      tokens_.fail(token.span, fmt::format("there is no thread '{}'", token.text));
    return ThreadId(found - program_.threads.begin());
  }

  void read_alias() {
    const Token& name = tokens_.expect(Token::Kind::Name, "the alias's name");
    bool generic = true;
    if (ptx_ && tokens_.accept("@")) {
      generic = tokens_.accept("generic");
      if (!generic && !tokens_.accept("surface") && !tokens_.accept("texture") && !tokens_.accept("constant"))
        tokens_.expected("'generic', 'surface', 'texture' or 'constant'");
    }
    tokens_.expect("aliases");
    locations_.alias(name, tokens_.expect(Token::Kind::Name, "a location"), generic);
  }

  [[nodiscard]] bool at_end_of_code() const {
    return tokens_.at(Token::Kind::End) || (at_condition(tokens_) && tokens_.peek(1).text != ":");
  }

  void read_row() {
    if (tokens_.accept(";")) return;
    const Span first = tokens_.peek().span;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      if (index > 0) read_separator(index);
      read_cell(columns_[index]);
    }
    if (tokens_.at("|")) {
      tokens_.fail(tokens_.peek().span,
                   fmt::format("this row has more columns than there are threads ({})", columns_.size()));
    }
    if (!tokens_.accept(";") && !at_end_of_code()) {
      if (!tokens_.peek().starts_line) tokens_.expected("';'");
      tokens_.fail(tokens_.previous().span, "expected ';' at the end of this row");
    }
    program_.sites.rows.push_back(first.to(tokens_.previous().span));
  }

  void read_separator(std::size_t cells) {
    // An instruction pasted from the manual keeps its own semicolon.
    if (tokens_.at(";") && tokens_.peek(1).text == "|" && !tokens_.peek(1).starts_line) tokens_.next();
    if (tokens_.at(";")) {
      tokens_.fail(tokens_.peek().span,
                   fmt::format("this row has {} of its {} columns: write '|' between cells, even empty ones",
                               cells, columns_.size()));
    }
    tokens_.expect("|");
  }

  void read_cell(Column& column) {
    // A new row goes above the whole cell, so a jump to one of the cell's labels does not pass it.
    const std::size_t above = holds_places_ ? column.hold_place(Side::Before) : 0;
    while (tokens_.at(Token::Kind::Name) && tokens_.peek(1).text == ":") {
      column.define_label(tokens_.next());
      tokens_.next();
    }
    if (tokens_.at("|") || tokens_.at(";") || at_end_of_code()) return;
    column.begin_cell();
    if (tokens_.accept("@")) {
      const bool negated = tokens_.accept("!");
      Expr predicate = column.read_value();
      column.guard(negated ? Expr::negation(std::move(predicate)) : std::move(predicate));
    }
    Mnemonic mnemonic(tokens_);
    const bool known =
        ptx_ ? read_ptx_instruction(mnemonic, column) : read_vulkan_instruction(mnemonic, column);
    if (!known && !read_register_instruction(mnemonic, column)) mnemonic.finish();
    column.end_cell();
    if (holds_places_) column.surround_cell(above);
  }

  Program& program_;
  Tokens tokens_;
  Locations locations_;
  bool ptx_;
  bool holds_places_;
  std::vector<Column> columns_;
};

}  // namespace

void parse_columns(Program& program, std::uint32_t offset, const Sites* editable) {
  ColumnParser(program, offset, editable != nullptr).parse();
}

}  // namespace fenceline::parse
