#pragma once

#include <vector>

#include "fix/patch/code_text.hpp"
#include "program/sites.hpp"

namespace fenceline::fixes {

struct KernelStatement {
  enum class Kind : std::uint8_t { Simple, Jump, Branch, Loop };

  Kind kind = Kind::Simple;
  StatementSite site;
  /// What it runs itself: all of it, or the parentheses of a branch or a loop.
  Span head;
  /// Where the block ends that it is in.
  std::uint32_t block_end = 0;
  /// The branches and loops around it.
  int depth = 0;
  /// If it is the whole body of a branch or a loop, or the first statement of that body: their head.
  std::optional<Span> follows_head;
  /// It is the whole body of a loop, with no braces.
  bool is_bare_in_loop = false;
};

/// Those of the functions in CUDA or GLSL that may run on the device alone, outer ones first. It need not be
/// sure, since what is written with its help is compiled and checked.
std::vector<KernelStatement> kernel_statements(const CodeText& code);

}  // namespace fenceline::fixes
