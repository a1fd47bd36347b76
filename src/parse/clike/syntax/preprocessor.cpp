#include "parse/clike/syntax/preprocessor.hpp"

#include <fmt/core.h>

#include "parse/clike/syntax/words.hpp"
#include "support/limits.hpp"

namespace fenceline::parse::clike {
namespace {

bool starts_condition(std::span<const Token> tokens) {
  if (tokens[0].text == "locations") return tokens[1].text == "[";
  return is_one_of(tokens[0].text, {"exists", "forall", "filter"});
}

/// The length of the bracketed group that `tokens` starts with, or 0 if it is never closed.
std::size_t group_length(std::span<const Token> tokens, std::string_view close) {
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    depth += static_cast<int>(tokens[i].text == tokens[0].text) - static_cast<int>(tokens[i].text == close);
    if (depth == 0) return i + 1;
  }
  return 0;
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
    if (token.text == "#") {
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
  drop_decoration(out);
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
    throw source_.error(line[0].span, line[0].starts_line
                                          ? "#if and #ifdef are not supported: keep the branch that you want"
                                          : "a '#' line must stand on a line of its own");
  }
  if (line.size() < 3 || line[2].kind != Token::Kind::Name) {
    throw source_.error(line[1].span, fmt::format("expected a name after #{}", line[1].text));
  }
  const Token& name = line[2];
  if (line.size() > 3 && line[3].text == "(" && line[3].span.begin == name.span.end) {
    throw source_.error(name.span, "macros with parameters are not supported: write a function");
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
  if (depth > limits::nesting || expanded_ > limits::macro_tokens) {
    throw source_.error(use, fmt::format("macros expand past the limit of {} levels or {} tokens",
                                         limits::nesting, limits::macro_tokens));
  }
  macro.is_expanding = true;
  for (const Token& part : macro.body) expand(part, use, depth + 1, out);
  macro.is_expanding = false;
}

std::size_t Preprocessor::decoration_length(std::span<const Token> tokens) const {
  const std::string_view word = tokens[0].text;
  const std::string_view following = tokens.size() > 1 ? tokens[1].text : "";
  const auto closed_group = [&](std::size_t from, std::string_view close) {
    const std::size_t length = group_length(tokens.subspan(from), close);
    if (length == 0) throw source_.error(tokens[from].span, "this bracket is never closed");
    return from + length;
  };
  if (word == "[" && following == "[") return closed_group(0, "]");
  if (tokens[0].kind != Token::Kind::Name || word.size() < 4) return 0;
  const bool is_glsl = language_ == Language::Glsl;
  if (following == "(" && (is_one_of(word, {"alignas", "_Alignas", "__align__", "__attribute__", "__declspec",
                                            "__launch_bounds__", "noexcept"}) ||
                           (is_glsl && word == "layout"))) {
    return closed_group(1, ")");
  }
  if (is_glsl && is_one_of(word, {"highp", "mediump", "lowp", "readonly", "writeonly", "precise"})) return 1;
  return is_one_of(word, {"inline",       "__inline",        "__inline__", "__forceinline", "__forceinline__",
                          "__noinline__", "__always_inline", "__device__", "__host__",      "__global__",
                          "__managed__",  "__constant__",    "restrict",   "__restrict",    "__restrict__",
                          "noexcept",     "explicit",        "mutable",    "register",      "constinit",
                          "typename"})
             ? 1
             : 0;
}

void Preprocessor::drop_decoration(std::vector<Token>& tokens) const {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < tokens.size();) {
    const std::size_t length = decoration_length(std::span(tokens).subspan(i));
    if (length == 0) tokens[kept++] = tokens[i++];
    i += length;
  }
  tokens.resize(kept);
}

}  // namespace fenceline::parse::clike
