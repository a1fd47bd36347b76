// The layout of every test in columns: blocks of declarations, a row of threads, and rows of cells.

#include "parse/columns/rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "parse/condition.hpp"

namespace fenceline::parse {
namespace {

bool at_end_of_code(const Tokens& tokens) {
  return tokens.at(Token::Kind::End) || (at_condition(tokens) && tokens.peek(1).text != ":");
}

void read_separator(Tokens& tokens, std::size_t cells, std::size_t columns) {
  // An instruction pasted from the manual keeps its own semicolon.
  if (tokens.at(";") && tokens.peek(1).text == "|" && !tokens.peek(1).starts_line) tokens.next();
  if (tokens.at(";")) {
    tokens.fail(tokens.peek().span,
                fmt::format("this row has {} of its {} columns: write '|' between cells, even empty ones",
                            cells, columns));
  }
  tokens.expect("|");
}

void read_cell(Tokens& tokens, const Cells& cells, ThreadId thread) {
  ColumnCode& column = cells.code(thread);
  // A new row goes above the whole cell, so a jump to one of the cell's labels does not pass it.
  const std::size_t above = cells.holds_places ? column.hold_place(Side::Before) : 0;
  while (tokens.at(Token::Kind::Name) && tokens.peek(1).text == ":") {
    column.define_label(tokens.next());
    tokens.next();
  }
  if (tokens.at("|") || tokens.at(";") || at_end_of_code(tokens)) return;
  column.begin_cell();
  cells.read_instruction(thread);
  column.end_cell();
  if (cells.holds_places) column.surround_cell(above);
}

void read_row(Tokens& tokens, const Cells& cells, Program& program) {
  const Span first = tokens.peek().span;
  const std::size_t columns = program.threads.size();
  for (std::size_t index = 0; index < columns; ++index) {
    if (index > 0) read_separator(tokens, index, columns);
    read_cell(tokens, cells, ThreadId(index));
  }
  if (tokens.at("|"))
    tokens.fail(tokens.peek().span,
                fmt::format("this row has more columns than there are threads ({})", columns));
  if (!tokens.accept(";") && !at_end_of_code(tokens)) {
    if (!tokens.peek().starts_line) tokens.expected("';'");
    tokens.fail(tokens.previous().span, "expected ';' at the end of this row");
  }
  program.sites.rows.push_back(first.to(tokens.previous().span));
}

}  // namespace

void skip_blocks(Tokens& tokens) {
  while (tokens.accept("{")) {
    const Span open = tokens.previous().span;
    while (!tokens.accept("}")) {
      // The values of an array have braces of their own.
      if (tokens.previous().text == "=" && tokens.accept("{")) {
        while (!tokens.accept("}") && !tokens.at(Token::Kind::End)) tokens.next();
        continue;
      }
      if (tokens.at("{")) tokens.expected("a declaration such as 'x = 0;', or '}'");
      if (tokens.next().kind == Token::Kind::End) tokens.fail(open, "this '{' is never closed");
    }
    tokens.accept(";");
  }
}

void read_blocks(Tokens& tokens, const std::function<void()>& read_declaration) {
  for (; tokens.accept("{"); tokens.accept(";")) {
    while (!tokens.accept("}")) {
      if (tokens.accept(";")) continue;
      read_declaration();
      if (!tokens.at("}")) tokens.expect(";");
    }
  }
}

ThreadId read_thread_name(Tokens& tokens, const Program& program) {
  const Token& token = tokens.next();
  const std::string_view number = token.text.substr(token.text.starts_with('P') ? 1 : 0);
  const auto found = std::ranges::find_if(program.threads, [&](const Thread& thread) {
    return std::string_view(thread.name).substr(1) == number;
  });
  if (found == program.threads.end())
    tokens.fail(token.span, fmt::format("there is no thread '{}'", token.text));
  return ThreadId(found - program.threads.begin());
}

void read_rows(Tokens& tokens, const Cells& cells, Program& program) {
  while (!at_end_of_code(tokens)) {
    if (!tokens.accept(";")) read_row(tokens, cells, program);
  }
}

}  // namespace fenceline::parse
