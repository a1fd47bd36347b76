#pragma once

#include <optional>

#include "fix/patch/code_text.hpp"
#include "fix/patch/operations.hpp"

/// Debug information gives only a line and a column. These find the call and the statement there. They need
/// not be sure, since what is written with their help is compiled and checked again.
namespace fenceline::fixes {

/// The call that makes the operation at `at`, if its orders can be written there.
std::optional<OperationSite> find_call(const CodeText& code, CodeText::Offset at, const LoadedShape& shape);

/// The expression around `at` that is a name with its qualifiers, its object and its arguments.
Span find_operand(const CodeText& code, CodeText::Offset at);

/// A statement next to which a fence acts as if it were next to one of its operations.
struct FencedStatement {
  /// If it takes no fence after it, this ends with the operation.
  StatementSite site;
  bool takes_fence_after = false;
};
std::optional<FencedStatement> find_statement(const CodeText& code, Span operation);

}  // namespace fenceline::fixes
