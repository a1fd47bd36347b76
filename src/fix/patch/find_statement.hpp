#pragma once

#include <optional>

#include "fix/patch/code_text.hpp"
#include "program/sites.hpp"

namespace fenceline::fixes {

/// A statement next to which a fence acts as if it were next to one of its operations.
struct FencedStatement {
  /// Of an `if` whose block takes the fence, it ends with the opening brace.
  StatementSite site;
  bool takes_fence_before = true;
  bool takes_fence_after = true;
};

/// It need not be sure, since what is written with its help is compiled and checked again.
std::optional<FencedStatement> find_statement(const CodeText& code, Span operation);

}  // namespace fenceline::fixes
