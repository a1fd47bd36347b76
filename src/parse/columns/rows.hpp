#pragma once

#include <functional>

#include "parse/columns/column_code.hpp"

namespace fenceline::parse {

/// Moves past the blocks of declarations. Those name threads, so the row of threads is read before them.
void skip_blocks(Tokens& tokens);
/// Calls `read_declaration` at each declaration of those blocks.
void read_blocks(Tokens& tokens, const std::function<void()>& read_declaration);
/// The `0` or `P0` of a declaration.
ThreadId read_thread_name(Tokens& tokens, const Program& program);

/// What a language adds to the layout of rows and cells.
struct Cells {
  std::function<ColumnCode&(ThreadId)> code;
  /// Reads a cell that is not empty, past its labels.
  std::function<void(ThreadId)> read_instruction;
  /// Each cell gets placeholders, as `for_editing` needs.
  bool holds_places = false;
};

/// Reads the rows, up to the condition.
void read_rows(Tokens& tokens, const Cells& cells, Program& program);

}  // namespace fenceline::parse
