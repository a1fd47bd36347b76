#pragma once

// Pragmas, attributes and keywords that say nothing about what a program does. Those that are known to be
// harmless are dropped, and all others are refused.

#include <fenceline/test.hpp>

#include <vector>

#include "support/lexer.hpp"

namespace fenceline::parse::clike {

/// Fails unless the `Directive` changes nothing. Returns its name, such as "include".
std::string_view check_directive(const Source& source, const Token& directive);

/// Each spelling of an alignment becomes `alignas(N)`.
std::vector<Token> without_decoration(const Source& source, Language language,
                                      const std::vector<Token>& tokens);

}  // namespace fenceline::parse::clike
