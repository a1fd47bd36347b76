#include <fmt/format.h>

#include <array>
#include <utility>

#include "parse/clike/syntax/parser.hpp"
#include "parse/clike/syntax/words.hpp"
#include "support/limits.hpp"

namespace fenceline::parse::clike {
namespace {

struct Flag {
  std::string_view name;
  bool Specifiers::*member;
};
constexpr auto flags = std::to_array<Flag>({
    {"static", &Specifiers::is_static},
    {"extern", &Specifiers::is_extern},
    {"constexpr", &Specifiers::is_constexpr},
    {"consteval", &Specifiers::is_constexpr},
    {"thread_local", &Specifiers::is_thread_local},
    {"_Thread_local", &Specifiers::is_thread_local},
    {"__thread", &Specifiers::is_thread_local},
    {"typedef", &Specifiers::is_typedef},
    {"_Atomic", &Specifiers::is_atomic},
    {"explicit", &Specifiers::is_explicit},
    {"mutable", &Specifiers::is_mutable},
    {"friend", &Specifiers::is_friend},
    {"__constant__", &Specifiers::is_constant_memory},
    {"__global__", &Specifiers::is_kernel},
});

struct QualifierWord {
  std::string_view name;
  Qualifiers qualifiers;
  bool only_glsl = true;
};
constexpr auto qualifier_words = std::to_array<QualifierWord>({
    {"const", {.is_const = true}, false},
    {"volatile", {.is_volatile = true}, false},
    {"__volatile__", {.is_volatile = true}, false},
    {"__shared__", {.per_workgroup = true}, false},
    {"restrict", {.is_restrict = true}, false},
    {"__restrict", {.is_restrict = true}, false},
    {"__restrict__", {.is_restrict = true}, false},
    {"readonly", {.is_const = true}},
    {"shared", {.per_workgroup = true}},
    {"nonprivate", {.non_private = true}},
    {"coherent", {.coherence = Scope::QueueFamily}},
    {"subgroupcoherent", {.coherence = Scope::Subgroup}},
    {"workgroupcoherent", {.coherence = Scope::Workgroup}},
    {"queuefamilycoherent", {.coherence = Scope::QueueFamily}},
    {"devicecoherent", {.coherence = Scope::Device}},
});

const QualifierWord* find_qualifier(std::string_view word, Language language) {
  const QualifierWord* row = find_row(qualifier_words, word);
  return row != nullptr && (!row->only_glsl || language == Language::Glsl) ? row : nullptr;
}

bool is_integer_keyword(std::string_view word) {
  return is_one_of(word, {"int", "unsigned", "signed", "long", "short", "char", "bool", "_Bool"});
}

/// After these, `<` opens arguments even in an expression.
bool is_library_template(std::string_view word) {
  return is_one_of(word, {"atomic", "atomic_ref", "lock_guard", "unique_lock", "scoped_lock", "shared_lock",
                          "numeric_limits", "array", "tiled_partition", "thread_block_tile"});
}

}  // namespace

bool Parser::is_specifier(std::string_view word) const {
  return word.size() > 2 && (is_integer_keyword(word) || find_row(flags, word) != nullptr ||
                             find_qualifier(word, language_) != nullptr ||
                             is_one_of(word, {"void", "auto", "struct", "class", "enum", "decltype", "float",
                                              "double", "alignas"}));
}

std::size_t Parser::type_name_length(std::size_t ahead) const {
  std::size_t at = ahead + (tokens_.peek(ahead).text == "::" ? 1 : 0);
  while (tokens_.peek(at).kind == Token::Kind::Name && tokens_.peek(at + 1).text == "::") at += 2;
  if (tokens_.peek(at).kind != Token::Kind::Name) return 0;
  const bool qualified = at > ahead;
  const std::size_t plain = ++at - ahead;
  if (tokens_.peek(at).text != "<") return plain;
  if (!is_library_template(tokens_.peek(at - 1).text) &&
      !(qualified && is_specifier(tokens_.peek(at + 1).text))) {
    return plain;
  }
  for (int depth = 0;; ++at) {
    const Token& token = tokens_.peek(at);
    if (token.kind == Token::Kind::End || is_one_of(token.text, {";", "{", "}"})) return plain;
    if (depth > limits::nesting)
      tokens_.fail(token.span, fmt::format("nested deeper than the limit of {} levels", limits::nesting));
    depth += static_cast<int>(token.text == "<") - static_cast<int>(token.text == ">");
    if (depth == 0) return at + 1 - ahead;
  }
}

bool Parser::at_type(std::size_t ahead) const {
  if (is_specifier(tokens_.peek(ahead).text)) return true;
  const std::size_t length = type_name_length(ahead);
  if (length == 0) return false;
  std::size_t at = ahead + length;
  if (tokens_.peek(at - 1).text == ">") return tokens_.peek(at).text != "::" || ahead == 0;
  while (is_one_of(tokens_.peek(at).text, {"*", "&", "const", "volatile"})) ++at;
  return at > ahead + length && is_one_of(tokens_.peek(at).text, {")", ">", ","});
}

bool Parser::at_declaration() const {
  if (is_specifier(tokens_.peek().text)) return true;
  std::size_t at = type_name_length(0);
  if (at == 0) return false;
  if (tokens_.peek(at).kind == Token::Kind::Name || tokens_.peek(at).text == "<") {
    return tokens_.peek(at).text != "<" || at > 1;
  }
  const std::size_t length = at;
  while (is_one_of(tokens_.peek(at).text, {"*", "&", "&&", "const", "volatile", "_Atomic", "restrict",
                                           "__restrict", "__restrict__"})) {
    // `a && b;` is an expression, unless `a` is known to be a type.
    if (tokens_.peek(at).text == "&&" && !type_names_.contains(tokens_.peek(at - 1).text)) return false;
    ++at;
  }
  return at > length && tokens_.peek(at).kind == Token::Kind::Name &&
         is_one_of(tokens_.peek(at + 1).text, {"=", ";", ",", "[", "{", ":"});
}

Name Parser::name() {
  const Span first = tokens_.peek().span;
  Name result;
  if (tokens_.accept("::")) result.path.emplace_back();
  result.last = tokens_.expect(Token::Kind::Name, "a name").text;
  while (tokens_.at("::") && tokens_.peek(1).kind == Token::Kind::Name) {
    tokens_.next();
    result.path.push_back(std::exchange(result.last, tokens_.next().text));
    if (std::ssize(result.path) > limits::nesting)
      tokens_.fail(first, fmt::format("nested deeper than the limit of {} levels", limits::nesting));
  }
  result.span = since(first);
  return result;
}

void Parser::alignments(std::vector<Node>& out) {
  while (tokens_.accept("alignas")) {
    const Tokens::Nested nested(tokens_);
    tokens_.expect("(");
    out.push_back(at_type(0) ? type_node() : expression());
    tokens_.expect(")");
  }
}

void Parser::layout(Specifiers& result) {
  const Tokens::Nested nested(tokens_);
  tokens_.next();
  tokens_.expect("(");
  do {
    const Token& word = tokens_.expect(Token::Kind::Name, "a layout qualifier");
    std::vector<Node> value;
    if (tokens_.accept("=")) value.push_back(assignment());
    result.layout.push_back(make(Node::Kind::Designated, word.span, name_of(word), std::move(value)));
  } while (tokens_.accept(","));
  tokens_.expect(")");
}

bool Parser::qualifier(Specifiers& result) {
  const Token& token = tokens_.peek();
  if (token.text == "alignas" || (token.text == "layout" && language_ == Language::Glsl)) {
    token.text == "layout" ? layout(result) : alignments(result.alignments);
    return true;
  }
  if (const QualifierWord* word = find_qualifier(token.text, language_)) {
    result.qualifiers = result.qualifiers | word->qualifiers;
    if (word->qualifiers.non_private || word->qualifiers.coherence != Scope::None)
      result.coherence.push_back({token.span, word->qualifiers.coherence, word->qualifiers.non_private});
  } else if (const Flag* flag = find_row(flags, token.text); flag != nullptr && tokens_.peek(1).text != "(") {
    result.*flag->member = true;
  } else if (language_ == Language::Glsl && is_one_of(token.text, {"in", "out", "inout"})) {
    result.is_in = result.is_in || token.text != "out";
    result.is_out = result.is_out || token.text != "in";
  } else if (language_ == Language::Glsl && is_one_of(token.text, {"buffer", "uniform"})) {
    result.in_block = true;
    result.is_uniform = token.text == "uniform";
  } else {
    return false;
  }
  tokens_.next();
  return true;
}

Specifiers Parser::specifiers(std::string_view record) {
  Specifiers result;
  // `fix` writes a qualifier before the span, which must not part an alignment from what it aligns.
  while ((tokens_.at("alignas") || tokens_.at("layout")) && qualifier(result)) {
  }
  const Span first = tokens_.peek().span;
  while (qualifier(result)) {
  }
  refuse_unsupported();
  if (is_integer_keyword(tokens_.peek().text)) {
    result.integer = integer_keywords(result);
  } else if (tokens_.at("struct") || tokens_.at("class")) {
    record_type(result);
  } else if (tokens_.at("enum")) {
    enum_type(result);
  } else if (language_ == Language::Glsl &&
             (tokens_.at(";") || (result.in_block && tokens_.peek(1).text == "{"))) {
    return result;
  } else if (!at_special_member(record)) {
    named_type(result);
  }
  while (qualifier(result)) {
  }
  result.span = since(first);
  return result;
}

IntType Parser::integer_keywords(Specifiers& result) {
  IntType type = int_type;
  bool has_sign = false;
  while (is_integer_keyword(tokens_.peek().text)) {
    const std::string_view word = tokens_.next().text;
    if (word == "unsigned") type.is_signed = false;
    if (word == "char") type.bits = 8;
    if (word == "short") type.bits = 16;
    if (word == "long") type.bits = 64;
    if (word.ends_with("ool")) type = bool_type;
    has_sign = has_sign || word.ends_with("signed");
    qualifier(result);
  }
  if (tokens_.at("double"))
    tokens_.fail(tokens_.peek().span, "floating point is not supported: use an integer");
  result.is_char = type.bits == 8 && !has_sign;
  return type;
}

void Parser::named_type(Specifiers& result) {
  if (!tokens_.at(Token::Kind::Name) && !tokens_.at("::")) tokens_.expected("a declaration");
  result.name = name();
  if (is_one_of(result.name.last, {"_Atomic", "decltype", "typeof", "__typeof__"})) {
    const Tokens::Nested nested(tokens_);
    tokens_.expect("(");
    result.arguments.push_back(result.name.last == "_Atomic" ? type_node() : expression());
    tokens_.expect(")");
    if (result.name.last != "decltype")
      result.name.last = result.name.last == "_Atomic" ? "atomic" : "typeof";
  } else if (tokens_.accept("<")) {
    const Tokens::Nested nested(tokens_);
    const bool was_in_arguments = std::exchange(in_template_arguments_, true);
    while (!tokens_.at(">")) {
      result.arguments.push_back(at_type(0) ? type_node() : assignment());
      if (!tokens_.accept(",")) break;
    }
    in_template_arguments_ = was_in_arguments;
    tokens_.expect(">");
  }
}

void Parser::record_type(Specifiers& result) {
  Declaration record{Declaration::Kind::Record};
  record.name.span = tokens_.next().span;
  alignments(record.specifiers.alignments);
  if (tokens_.at(Token::Kind::Name)) record.name = name();
  if (language_ != Language::C) type_names_.insert(record.name.last);
  tokens_.accept("final");
  if (tokens_.at(":")) {
    tokens_.fail(tokens_.peek().span, "inheritance is not supported: make the base a member");
  }
  if (tokens_.at("{") || record.name.last.empty()) {
    record.members = braced_declarations(record.name.last.empty() ? "struct" : record.name.last);
    alignments(record.specifiers.alignments);
    result.definition = std::make_shared<Declaration>(std::move(record));
  } else {
    result.name = std::move(record.name);
    result.elaborated = true;
  }
}

void Parser::enum_type(Specifiers& result) {
  const Tokens::Nested nested(tokens_, Tokens::Level::Declaration);
  Declaration type{Declaration::Kind::Enum};
  type.name.span = tokens_.next().span;
  type.is_scoped = tokens_.accept("class") || tokens_.accept("struct");
  if (tokens_.at(Token::Kind::Name)) type.name = name();
  type_names_.insert(type.name.last);
  if (tokens_.accept(":")) type.specifiers = specifiers();
  if (!tokens_.at("{") && !type.name.last.empty()) {
    result.name = std::move(type.name);
    return;
  }
  tokens_.expect("{");
  while (!tokens_.at("}")) {
    Declarator& enumerator = type.declarators.emplace_back();
    enumerator.name = name_of(tokens_.expect(Token::Kind::Name, "an enumerator"));
    if (tokens_.accept("=")) enumerator.initializer = assignment();
    if (!tokens_.accept(",")) break;
  }
  tokens_.expect("}");
  result.definition = std::make_shared<Declaration>(std::move(type));
}

Declarator Parser::declarator() {
  Declarator result;
  while (tokens_.accept("*")) {
    Specifiers words;
    while (qualifier(words)) {
    }
    result.pointers.push_back({words.qualifiers, words.is_atomic});
    std::ranges::move(words.alignments, std::back_inserter(result.alignments));
  }
  result.binds_values = tokens_.accept("&&");
  result.is_reference = result.binds_values || tokens_.accept("&");
  if (result.is_reference && !tokens_.accept("__restrict__")) tokens_.accept("__restrict");
  if (tokens_.at("(") && is_one_of(tokens_.peek(1).text, {"*", "&"})) {
    tokens_.fail(tokens_.peek().span,
                 "pointers to functions and to whole arrays are not supported: point to the first element");
  }
  result.name.span = tokens_.previous().span;
  if (tokens_.at(Token::Kind::Name) || tokens_.at("~")) declarator_name(result.name);
  alignments(result.alignments);
  while (tokens_.accept("[")) {
    const Tokens::Nested nested(tokens_);
    result.extents.push_back(tokens_.at("]") ? std::nullopt : std::optional(expression()));
    tokens_.expect("]");
  }
  alignments(result.alignments);
  return result;
}

void Parser::declarator_name(Name& result) {
  if (!tokens_.at("~")) result = name();
  if (tokens_.accept("::")) result.path.push_back(result.last);
  if (result.last != "operator" && tokens_.accept("~")) {
    result.span = tokens_.expect(Token::Kind::Name, "the name of the class").span;
    result.last = Declaration::destructor;
  } else if (result.last == "operator" && tokens_.at(Token::Kind::Symbol)) {
    const Name symbol = peek_operator();
    skip_operator(symbol);
    result.last = symbol.last;
    if (symbol.last == "(" || symbol.last == "[") tokens_.next();
    if (is_one_of(symbol.last, {"&&", "||", ","}) || !tokens_.at("("))
      tokens_.fail(symbol.span, "this operator cannot be overloaded here: write a function with a name");
  }
}

Node Parser::type_node() {
  const Span first = tokens_.peek().span;
  Node node{Node::Kind::Type};
  node.type = std::make_shared<TypeSyntax>(TypeSyntax{specifiers(), declarator()});
  if (const Name& stray = node.type->declarator.name; !stray.last.empty())
    tokens_.fail(stray.span, fmt::format("expected the end of the type, found '{}'", stray.last));
  node.span = since(first);
  return node;
}

}  // namespace fenceline::parse::clike
