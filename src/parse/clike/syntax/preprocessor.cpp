#include "parse/clike/syntax/preprocessor.hpp"

#include <fmt/format.h>

#include "parse/clike/syntax/decoration.hpp"
#include "parse/clike/syntax/words.hpp"
#include "support/limits.hpp"

namespace fenceline::parse::clike {
namespace {

bool starts_condition(std::span<const Token> tokens) {
  if (tokens[0].text == "locations") return tokens[1].text == "[";
  return is_one_of(tokens[0].text, {"exists", "forall", "filter"});
}

struct Spelling {
  std::string_view name;
  std::string_view symbol;
};
constexpr auto operator_words = std::to_array<Spelling>({{"and", "&&"},
                                                         {"or", "||"},
                                                         {"not", "!"},
                                                         {"not_eq", "!="},
                                                         {"xor", "^"},
                                                         {"bitand", "&"},
                                                         {"bitor", "|"},
                                                         {"compl", "~"}});

}  // namespace

Preprocessor::Preprocessor(const Program& program) : source_(*program.source), language_(program.language) {
  for (const auto& [name, value] : program.options.defines) {
    std::vector<Token> body = tokenize(option_texts_.emplace_back("-D " + name, value), 0, Syntax::CLike);
    body.pop_back();
    macros_[name] = {std::move(body), true};
  }
}

std::vector<Token> Preprocessor::run(std::uint32_t offset) {
  const std::vector<Token> typed = tokenize(source_, offset, Syntax::CLike);
  std::vector<Token> out;
  out.reserve(typed.size());
  std::span<const Token> rest = typed;
  int depth = 0;
  while (rest[0].kind != Token::Kind::End) {
    const Token& token = rest[0];
    std::size_t length = 1;
    if (token.kind == Token::Kind::Directive) {
      if (check_directive(source_, token) == "include") includes_.push_back(token);
    } else if (token.text == "#") {
      while (!rest[length].starts_line && rest[length].kind != Token::Kind::End) ++length;
      directive(rest.first(length));
    } else if (depth == 0 && starts_condition(rest) && !out.empty() &&
               is_one_of(out.back().text, {"}", ";", "~", "!"})) {
      break;
    } else {
      depth += static_cast<int>(token.text == "{") - static_cast<int>(token.text == "}");
      expand(token, token.span, 0, out);
    }
    rest = rest.subspan(length);
  }
  out = without_decoration(source_, language_, out);
  out.insert(out.end(), rest.begin(), rest.end());
  return out;
}

std::vector<Token> Preprocessor::expansion_of(std::string_view name, Span use) {
  std::vector<Token> out;
  if (!macros_.contains(name)) return out;
  expand({Token::Kind::Name, false, name}, use, 0, out);
  out.emplace_back();
  return out;
}

void Preprocessor::directive(std::span<const Token> line) {
  if (line.size() < 2 || !is_one_of(line[1].text, {"define", "undef"})) {
    throw source_.error(line[0].span, line[0].starts_line ? "expected #define or #undef"
                                                          : "a '#' line must stand on a line of its own");
  }
  if (line.size() < 3 || line[2].kind != Token::Kind::Name) {
    throw source_.error(line[1].span, fmt::format("expected a name after #{}", line[1].text));
  }
  const Token& name = line[2];
  if (line.size() > 3 && line[3].text == "(" && line[3].span.begin == name.span.end) {
    throw source_.error(name.span, "macros with parameters are not supported: write a function");
  }
  if (name.text == "NDEBUG" && line[1].text == "define") {
    throw source_.error(name.span, "NDEBUG is not supported, since assertions are always checked: remove it");
  }
  Macro& macro = macros_[name.text];
  if (macro.is_fixed) return;
  if (line[1].text == "undef") {
    macros_.erase(name.text);
  } else {
    macro.body.assign(line.begin() + 3, line.end());
  }
}

void Preprocessor::expand(const Token& token, Span use, int depth, std::vector<Token>& out) {
  const auto found = token.kind == Token::Kind::Name ? macros_.find(token.text) : macros_.end();
  if (found == macros_.end() || found->second.is_expanding) {
    const bool has_words = language_ == Language::Cpp || language_ == Language::Cuda;
    const Spelling* const word =
        has_words && token.kind == Token::Kind::Name ? find_row(operator_words, token.text) : nullptr;
    out.push_back(word != nullptr ? Token{Token::Kind::Symbol, token.starts_line, word->symbol, use}
                                  : Token{token.kind, token.starts_line, token.text, use});
    return;
  }
  Macro& macro = found->second;
  expanded_ += macro.body.size();
  if (depth >= limits::nesting)
    throw source_.error(use,
                        fmt::format("macros are nested deeper than the limit of {} levels", limits::nesting));
  if (expanded_ > limits::macro_tokens)
    throw source_.error(use, fmt::format("macros expand past the limit of {} tokens", limits::macro_tokens));
  macro.is_expanding = true;
  for (const Token& part : macro.body) expand(part, use, depth + 1, out);
  macro.is_expanding = false;
}

}  // namespace fenceline::parse::clike
