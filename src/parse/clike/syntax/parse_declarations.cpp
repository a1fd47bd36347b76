#include <fmt/format.h>

#include <utility>

#include "parse/clike/syntax/parser.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/condition.hpp"

namespace fenceline::parse::clike {

namespace {

void mark_shared(std::vector<Declaration>& declarations, std::size_t first) {
  for (std::size_t i = first; i < declarations.size(); ++i) declarations[i].specifiers.in_block = true;
}

/// herd7's `int *0:r1`.
bool at_typed_register(const Tokens& tokens) {
  std::size_t at = 0;
  while (tokens.peek(at).kind == Token::Kind::Name || tokens.peek(at).text == "*") ++at;
  return at > 0 && tokens.peek(at).kind == Token::Kind::Number && tokens.peek(at + 1).text == ":";
}

}  // namespace

std::vector<Declaration> Parser::test() {
  std::vector<Declaration> declarations;
  declarations.reserve(8);
  while (!tokens_.at(Token::Kind::End) && !at_condition(tokens_)) top_level(declarations);
  return declarations;
}

void Parser::top_level(std::vector<Declaration>& out) {
  if (tokens_.at("{")) {
    shared_block(out);
  } else if (at_thread()) {
    out.push_back(thread());
  } else {
    declaration(out);
  }
}

void Parser::shared_block(std::vector<Declaration>& out) {
  const std::size_t first = out.size();
  tokens_.expect("{");
  while (!tokens_.accept("}")) {
    if (std::optional<Declaration> entry = herd_entry()) {
      out.push_back(std::move(*entry));
    } else {
      declaration(out);
    }
  }
  mark_shared(out, first);
}

std::optional<Declaration> Parser::herd_entry() {
  if (language_ == Language::C && at_typed_register(tokens_)) return typed_register();
  const std::string_view second = tokens_.peek(1).text;
  const bool untyped = tokens_.at(Token::Kind::Name) && (second == "=" || second == "[");
  if (!untyped && !tokens_.at("[") && second != ":") return std::nullopt;
  if (language_ != Language::C) {
    tokens_.fail(tokens_.peek().span, "give this variable a type, as in 'int x = 0;'");
  }
  Declaration entry{second == ":" ? Declaration::Kind::Register : Declaration::Kind::Location};
  if (second == ":") {
    entry.name = name_of(tokens_.next());
    tokens_.next();
  }
  const bool bracketed = tokens_.accept("[");
  entry.declarators.push_back(declarator());
  if (entry.declarators[0].name.last.empty()) tokens_.expected("a name");
  if (bracketed) tokens_.expect("]");
  if (tokens_.accept("=")) entry.declarators[0].initializer = assignment();
  if (!tokens_.at("}")) tokens_.expect(";");
  return entry;
}

Declaration Parser::typed_register() {
  Specifiers type = specifiers();
  const Declarator stars = declarator();
  if (!tokens_.at(Token::Kind::Number)) tokens_.expected("the number of a thread");
  Declaration entry = herd_entry().value();
  entry.specifiers = std::move(type);
  entry.declarators[0].pointers = stars.pointers;
  return entry;
}

bool Parser::at_thread() const {
  const std::string_view word = tokens_.peek().text;
  const std::string_view following = tokens_.peek(1).text;
  if (following == "<<<" || (following == "(" && is_one_of(word, {"threads", "dispatch"}))) return true;
  return word.size() > 1 && word[0] == 'P' &&
         word.find_first_not_of("0123456789", 1) == std::string_view::npos &&
         is_one_of(following, {"(", "{", "@"});
}

Declaration Parser::thread() {
  Declaration result{Declaration::Kind::Thread, name_of(tokens_.next())};
  if (tokens_.accept("<<<")) {
    result.kind = Declaration::Kind::Launch;
    in_template_arguments_ = true;
    do {
      result.arguments.push_back(assignment());
    } while (tokens_.accept(","));
    in_template_arguments_ = false;
    for (int i = 0; i < 3; ++i) tokens_.expect(">");
    if (tokens_.at("(")) {
      Statement call{.kind = Statement::Kind::Expression, .has_room_before = false, .has_room_after = false};
      call.expression =
          make(Node::Kind::Call, result.name.span, {},
               {{Node::Kind::Name, result.name.span, result.name}, list(Node::Kind::Parentheses)});
      tokens_.expect(";");
      Statement block{Statement::Kind::Block, call.span = since(result.name.span)};
      block.children.push_back(std::move(call));
      result.code.block = std::make_shared<Statement>(std::move(block));
      return result;
    }
  } else if (result.name.last[0] != 'P') {
    result.kind = result.name.last == "threads" ? Declaration::Kind::Threads : Declaration::Kind::Launch;
    result.arguments = list(Node::Kind::Parentheses).operands;
  } else {
    for (bool more = tokens_.accept("@"); more; more = tokens_.accept(",")) {
      const Token& level = tokens_.expect(Token::Kind::Name, "a level, such as 'cta'");
      if (!tokens_.at(Token::Kind::Number)) tokens_.expected("a number");
      result.arguments.push_back(join(Node::Kind::Designated, level.span, name_of(level), number()));
    }
    if (tokens_.at("(")) result.parameters = parameters();
  }
  result.code = code();
  return result;
}

std::vector<Declaration> Parser::braced_declarations(std::string_view record) {
  const Tokens::Nested nested(tokens_, Tokens::Level::Declaration);
  std::vector<Declaration> members;
  tokens_.expect("{");
  while (!tokens_.accept("}")) {
    if (!record.empty() && is_one_of(tokens_.peek().text, {"public", "private", "protected"})) {
      tokens_.next();
      tokens_.expect(":");
    } else if (record.empty() && tokens_.at("{")) {
      shared_block(members);
    } else {
      declaration(members, record);
    }
  }
  return members;
}

void Parser::declaration(std::vector<Declaration>& out, std::string_view record) {
  if (tokens_.accept(";")) return;
  if (tokens_.at("namespace") || tokens_.at("inline")) return out.push_back(namespace_definition());
  if (tokens_.at("using")) return out.push_back(using_declaration());
  if (tokens_.at("static_assert") || tokens_.at("_Static_assert")) return out.push_back(static_assertion());
  if (tokens_.at("extern") && tokens_.peek(1).kind == Token::Kind::String) {
    tokens_.rewind(tokens_.position() + 2);
    if (tokens_.at("{"))
      return out.push_back({.kind = Declaration::Kind::Namespace, .members = braced_declarations({})});
  }
  Specifiers type = specifiers(record);
  if (!type.has_type() && language_ == Language::Glsl) return out.push_back(interface_block(std::move(type)));
  const bool is_friend = type.is_friend;
  Declarator first = declarator();
  if (first.name.last == "operator") {
    const bool is_explicit = type.is_explicit;
    type = specifiers();
    type.is_explicit = is_explicit;
    const Name name = first.name;
    first = declarator();
    first.name = {name.path, Declaration::conversion, name.span};
  } else if (!type.has_type() && first.name.last != Declaration::destructor) {
    first.name.last = Declaration::constructor;
  }
  if (tokens_.at("(") && (!record.empty() || !type.has_type() || (code_ == nullptr && at_parameters()))) {
    return out.push_back(function(std::move(type), std::move(first)));
  }
  Declaration declared = variables(std::move(type), std::move(first));
  if (!is_friend) out.push_back(std::move(declared));
  if (!tokens_.at("}") || code_ != nullptr) tokens_.expect(";");
}

Declaration Parser::namespace_definition() {
  Declaration result{Declaration::Kind::Namespace};
  result.is_scoped = !tokens_.accept("inline");
  tokens_.next();
  if (!tokens_.at("{")) result.name = name();
  if (tokens_.accept("=")) {
    result.kind = Declaration::Kind::NamespaceAlias;
    result.declarators.push_back({std::exchange(result.name, name())});
    tokens_.expect(";");
  } else {
    result.members = braced_declarations({});
  }
  return result;
}

Declaration Parser::using_declaration() {
  tokens_.next();
  const bool whole = tokens_.accept("namespace") || tokens_.accept("enum");
  Declaration result{whole ? Declaration::Kind::UsingNamespace : Declaration::Kind::UsingName, name()};
  if (tokens_.accept("=")) {
    result.kind = Declaration::Kind::Variables;
    result.specifiers = specifiers();
    result.specifiers.is_typedef = true;
    result.declarators.push_back(declarator());
    result.declarators[0].name = result.name;
    type_names_.insert(result.name.last);
  }
  tokens_.expect(";");
  return result;
}

Declaration Parser::static_assertion() {
  Declaration result{Declaration::Kind::StaticAssert, name_of(tokens_.next())};
  result.arguments = list(Node::Kind::Parentheses).operands;
  if (result.arguments.empty()) tokens_.fail(result.name.span, "static_assert needs a condition");
  tokens_.expect(";");
  return result;
}

/// `buffer Name { members } instance;`, and `layout(local_size_x = 1) in;`.
Declaration Parser::interface_block(Specifiers block) {
  if (block.is_in && tokens_.accept(";")) return {Declaration::Kind::Layout, {}, std::move(block)};
  if (!block.in_block || !tokens_.at(Token::Kind::Name)) tokens_.expected("a declaration");
  Declaration result{Declaration::Kind::Block, name()};
  std::vector<Declaration> members = braced_declarations(result.name.last);
  for (Declaration& member : members) {
    if (member.kind != Declaration::Kind::Variables)
      tokens_.fail(result.name.span, "a block can hold only variables");
    member.specifiers.qualifiers = member.specifiers.qualifiers | block.qualifiers;
    std::vector<DeclaredMode::Word>& words = member.specifiers.coherence;
    words.insert(words.begin(), block.coherence.begin(), block.coherence.end());
  }
  if (tokens_.at(Token::Kind::Name)) {
    Specifiers type{result.name.span};
    type.definition = std::make_shared<Declaration>(
        Declaration{.kind = Declaration::Kind::Record, .name = result.name, .members = std::move(members)});
    result.members.push_back(variables(std::move(type), declarator()));
  } else {
    result.members = std::move(members);
  }
  tokens_.expect(";");
  mark_shared(result.members, 0);
  for (Declaration& member : result.members) member.specifiers.is_uniform = block.is_uniform;
  result.specifiers = std::move(block);
  return result;
}

bool Parser::at_special_member(std::string_view record) const {
  std::size_t at = 0;
  for (; tokens_.peek(at + 1).text == "::"; at += 2) record = tokens_.peek(at).text;
  const std::string_view word = tokens_.peek(at).text;
  return !record.empty() &&
         (word == "~" || word == "operator" || (word == record && tokens_.peek(at + 1).text == "("));
}

/// Tells `void f(Node)` from `std::atomic<int> x(0)`.
bool Parser::at_parameters() const {
  if (tokens_.peek(1).text == ")" || at_type(1)) return true;
  std::size_t at = 1 + type_name_length(1);
  if (at == 1) return false;
  const std::string_view last = tokens_.peek(at - 1).text;
  if (tokens_.peek(at).kind == Token::Kind::Name || type_names_.contains(last) || last.ends_with("_t"))
    return true;
  if (tokens_.peek(at).text == "<") return true;
  if (is_one_of(tokens_.peek(at).text, {"*", "&", "&&"}))
    return tokens_.peek(at + 1).kind != Token::Kind::Number;
  return tokens_.peek(at).text == ")" && tokens_.peek(at + 1).text == "{";
}

Declaration Parser::function(Specifiers result, Declarator name) {
  Declaration function{Declaration::Kind::Function, name.name, std::move(result)};
  function.parameters = parameters();
  while (is_one_of(tokens_.peek().text, {"const", "volatile", "override", "final"})) {
    function.is_volatile = tokens_.at("volatile") || function.is_volatile;
    function.is_const = tokens_.next().text == "const" || function.is_const;
  }
  if (tokens_.at("&") || tokens_.at("&&"))
    tokens_.fail(tokens_.peek().span, "a method for only variables, or only temporaries, is not supported");
  if (tokens_.accept("->")) {
    const Specifiers leading = std::exchange(function.specifiers, specifiers());
    function.specifiers.is_friend = leading.is_friend;
    function.specifiers.is_static = leading.is_static;
    name = declarator();
  }
  function.declarators.push_back(std::move(name));
  function.is_defaulted = tokens_.accept("=");
  function.is_deleted = function.is_defaulted && !tokens_.accept("default");
  if (function.is_deleted) tokens_.expect("delete");
  if (tokens_.accept(";")) return function;
  for (bool more = tokens_.accept(":"); more; more = tokens_.accept(",")) {
    const Token& member = tokens_.expect(Token::Kind::Name, "a member");
    function.arguments.push_back(join(Node::Kind::Designated, member.span, name_of(member),
                                      list(tokens_.at("{") ? Node::Kind::Braces : Node::Kind::Parentheses)));
  }
  function.code = code();
  return function;
}

std::vector<TypeSyntax> Parser::parameters() {
  std::vector<TypeSyntax> result;
  result.reserve(3);
  tokens_.expect("(");
  if (tokens_.peek(1).text == ")") tokens_.accept("void");
  while (!tokens_.at(")")) {
    result.push_back({specifiers(), declarator()});
    if (tokens_.accept("=")) result.back().declarator.initializer = assignment();
    if (!tokens_.accept(",")) break;
  }
  tokens_.expect(")");
  return result;
}

Declaration Parser::variables(Specifiers type, Declarator first) {
  Declaration result{Declaration::Kind::Variables, {}, std::move(type)};
  if (first.name.last.empty() && (result.specifiers.definition || result.specifiers.elaborated))
    return result;
  result.declarators.push_back(std::move(first));
  while (true) {
    Declarator& last = result.declarators.back();
    if (last.name.last.empty()) tokens_.expected("a name");
    if (result.specifiers.is_typedef) type_names_.insert(last.name.last);
    if (result.specifiers.name.last == "auto" && tokens_.at("=") && tokens_.peek(1).text == "{")
      tokens_.fail(last.name.span,
                   "this is a 'std::initializer_list', which is not supported: write an array");
    initializer(last);
    if (!tokens_.accept(",")) return result;
    result.declarators.push_back(declarator());
  }
}

void Parser::initializer(Declarator& target) {
  if (tokens_.at(":") && tokens_.peek(1).kind == Token::Kind::Number) {
    tokens_.fail(tokens_.peek().span, "bit-fields are not supported: use one integer, with shifts and masks");
  }
  if (tokens_.accept("=") || tokens_.at("{")) {
    target.initializer = assignment();
  } else if (tokens_.at("(")) {
    target.initializer = list(Node::Kind::Parentheses);
    if (target.initializer->operands.empty())
      tokens_.fail(target.initializer->span,
                   "with '()' this declares a function, not a variable: write '{}'");
  }
}

}  // namespace fenceline::parse::clike
