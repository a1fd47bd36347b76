// The directives of a file, and the statements of its functions. No instruction is known by name here, so one
// that fenceline lacks can stand where no thread comes.

#include "ptx/syntax.hpp"

#include <fmt/format.h>

#include "support/limits.hpp"

namespace fenceline::ptx {
namespace {

/// The directives of a function that mean nothing to a check, and whether each has a number.
constexpr auto tuning_directives = std::to_array<Word<bool>>({{"maxnreg", true},
                                                              {"minnctapersm", true},
                                                              {"maxnctapersm", true},
                                                              {"maxclusterrank", true},
                                                              {"local_maxnreg", true},
                                                              {"abi_preserve", true},
                                                              {"abi_preserve_control", true},
                                                              {"explicitcluster", false},
                                                              {"noreturn", false}});

constexpr auto shape_directives = std::to_array<Word<std::optional<machine::Triple> Function::*>>(
    {{"reqntid", &Function::threads},
     {"maxntid", &Function::most_threads},
     {"reqnctapercluster", &Function::cluster}});

class FileParser {
 public:
  explicit FileParser(const Source& source) : tokens_(source), scope_(&module_.scopes.emplace_back()) {}

  Module run() {
    if (!tokens_.accept_dotted("version")) tokens_.fail_expecting("'.version', with which a PTX file starts");
    tokens_.expect(Token::Kind::Number, "a version, such as 8.0");
    while (!tokens_.at(Token::Kind::End)) {
      if (!header() && !remark()) definition();
    }
    return std::move(module_);
  }

 private:
  bool header() {
    if (tokens_.accept_dotted("target")) {
      do tokens_.expect(Token::Kind::Name, "a target, such as sm_90");
      while (tokens_.accept(","));
    } else if (tokens_.accept_dotted("address_size")) {
      if (parse_count(tokens_) != 64)
        tokens_.fail(tokens_.previous(), "only addresses of 64 bits are supported");
    } else if (tokens_.accept_dotted("section")) {
      section();
    } else if (tokens_.accept_dotted("alias")) {
      alias();
    } else {
      return false;
    }
    return true;
  }

  /// A directive that may stand both in and between functions.
  bool remark() {
    if (tokens_.accept_dotted("loc")) {
      position();
    } else if (tokens_.accept_dotted("file")) {
      const std::uint32_t number = parse_count(tokens_);
      module_.files[number] = unescaped(tokens_.expect(Token::Kind::String, "a file's name in quotes").text);
      while (tokens_.accept(",")) parse_count(tokens_, UINT64_MAX);
    } else if (tokens_.accept_dotted("pragma")) {
      do tokens_.expect(Token::Kind::String, "a string");
      while (tokens_.accept(","));
      tokens_.expect(";");
    } else {
      return false;
    }
    return true;
  }

  /// nvcc writes each byte that is not ASCII as three octal digits.
  static std::string unescaped(std::string_view text) {
    std::string plain;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const bool is_escape = text[at] == '\\';
      const std::string_view code = text.substr(at + 1, 3);
      if (is_escape && code.size() == 3 && code.find_first_not_of("01234567") == std::string_view::npos) {
        plain += static_cast<char>(std::stoi(std::string(code), nullptr, 8));
        at += 3;
      } else {
        plain += text[is_escape ? ++at : at];
      }
    }
    return plain;
  }

  std::array<std::uint32_t, 3> three_numbers() {
    std::array<std::uint32_t, 3> numbers{};
    for (std::uint32_t& number : numbers) number = parse_count(tokens_, INT32_MAX);
    return numbers;
  }

  void position() {
    const std::array key = three_numbers();
    SourcePosition made{key[0], key[1], key[2]};
    while (tokens_.accept(",")) {
      const Token word = tokens_.expect(Token::Kind::Name, "'function_name' or 'inlined_at'");
      if (word.text == "function_name") {
        made.label = tokens_.at(Token::Kind::Dotted) ? tokens_.take().text
                                                     : tokens_.expect(Token::Kind::Name, "a label").text;
        if (tokens_.accept("+")) made.label_offset = parse_count(tokens_);
        continue;
      }
      if (word.text != "inlined_at") tokens_.fail(word.span, "expected 'function_name' or 'inlined_at'");
      // The call is the last `.loc` with these numbers.
      const std::array call = three_numbers();
      const auto [known, is_new] = last_positions_.try_emplace(call, module_.positions.size());
      if (is_new) module_.positions.push_back({call[0], call[1], call[2]});
      const SourcePosition& outer = module_.positions[known->second];
      made.inlined_at = outer.depth < limits::nesting ? known->second : outer.inlined_at;
      made.depth = std::min(outer.depth + 1, limits::nesting);
    }
    last_positions_[key] = module_.positions.size();
    // Line 0 is code that the compiler has made up, which is best shown with what comes before it.
    if (made.line != 0) position_ = module_.positions.size();
    module_.positions.push_back(made);
  }

  void section() {
    const bool has_strings = tokens_.take().text == "debug_str";
    tokens_.expect("{");
    if (has_strings) module_.string_labels["debug_str"] = 0;
    while (!tokens_.accept("}")) {
      if (tokens_.at(Token::Kind::End)) tokens_.expect("}");
      if (has_strings && tokens_.at(Token::Kind::Number)) {
        module_.strings += static_cast<char>(parse_count(tokens_, UINT64_MAX));
      } else if (const Token token = tokens_.take(); has_strings && token.kind == Token::Kind::Name) {
        module_.string_labels[token.text] = module_.strings.size();
      }
    }
  }

  void alias() {
    const auto function = [&] {
      const Token name = tokens_.expect(Token::Kind::Name, "a function");
      const auto found = scope_->names.find(name.text);
      if (found == scope_->names.end() || found->second->function == nullptr)
        tokens_.fail(name.span, fmt::format("no function '{}' is declared", name.text));
      return found->second;
    };
    Symbol* const name = function();
    tokens_.expect(",");
    name->function = function()->function;
    tokens_.expect(";");
  }

  Symbol& declare(Symbol symbol) {
    Symbol& made = module_.symbols.emplace_back(std::move(symbol));
    made.position = position_;
    Symbol*& known = (made.family ? scope_->families : scope_->names)[made.name];
    const auto is_promise = [](const Symbol& it) {
      return it.function ? !it.function->has_body : it.is_extern;
    };
    if (known != nullptr && made.name != "_" &&
        (known->kind != made.kind || !(is_promise(*known) || is_promise(made))))
      tokens_.fail(made.span, fmt::format("'{}' is already declared", made.name));
    if (known == nullptr || is_promise(*known)) known = &made;
    return made;
  }

  bool variables(bool is_extern) {
    std::optional<Symbol> attributes = parse_attributes(tokens_);
    if (!attributes) return false;
    attributes->is_extern = is_extern;
    do {
      Symbol variable = *attributes;
      parse_declarator(tokens_, variable);
      if (scope_->outer == nullptr && (variable.space == Space::Register || variable.space >= Space::Local))
        tokens_.fail(variable.span, "a variable of this state space must be declared in a function");
      declare(std::move(variable));
    } while (tokens_.accept(","));
    tokens_.expect(";");
    return true;
  }

  void definition() {
    const bool is_extern = tokens_.accept_dotted("extern");
    for (const char* const linkage : {"visible", "weak", "common"}) tokens_.accept_dotted(linkage);
    if (variables(is_extern)) return;
    const bool is_kernel = tokens_.accept_dotted("entry");
    if (!is_kernel && !tokens_.accept_dotted("func"))
      tokens_.fail_expecting("a kernel, a function or a variable");
    Function& function = module_.functions.emplace_back();
    function.is_kernel = is_kernel;
    position_ = machine::no_id;
    last_positions_.clear();
    NameScope* const file_scope = scope_;
    scope_ = &module_.scopes.emplace_back(NameScope{file_scope});
    if (!is_kernel) function.results = parameters(function);
    const Token name = tokens_.expect(Token::Kind::Name, "the function's name");
    function.name = name.text;
    function.span = name.span;
    function.parameters = parameters(function);
    while (remark() || tuning(function)) continue;
    function.has_body = !tokens_.accept(";");
    if (function.has_body) body(function);
    scope_ = file_scope;
    position_ = machine::no_id;
    declare({.kind = Symbol::Kind::Function, .name = name.text, .span = name.span, .function = &function});
  }

  std::vector<const Symbol*> parameters(const Function& function) {
    std::vector<const Symbol*> all;
    if (!tokens_.accept("(")) return all;
    while (!tokens_.accept(")")) {
      if (!all.empty() && !tokens_.accept(",")) tokens_.fail_expecting("',' or ')'");
      const Span start = tokens_.peek().span;
      std::optional<Symbol> parameter = parse_attributes(tokens_);
      if (!parameter || (parameter->space != Space::Parameter &&
                         (function.is_kernel || parameter->space != Space::Register)))
        tokens_.fail(start, "expected a parameter, such as '.param .u64 name'");
      parse_declarator(tokens_, *parameter);
      all.push_back(&declare(std::move(*parameter)));
    }
    return all;
  }

  bool tuning(Function& function) {
    if (!tokens_.at(Token::Kind::Dotted)) return false;
    const Token word = tokens_.take();
    if (const auto shape = look_up(shape_directives, word.text)) {
      machine::Triple sides = {1, 1, 1};
      for (std::size_t axis = 0; axis == 0 || (axis < sides.size() && tokens_.accept(",")); ++axis) {
        sides[axis] = parse_count(tokens_, UINT16_MAX);
        if (sides[axis] == 0) tokens_.fail(tokens_.previous(), "a size cannot be 0");
      }
      function.** shape = sides;
      return true;
    }
    const std::optional<bool> has_number = look_up(tuning_directives, word.text);
    if (!has_number)
      tokens_.fail(word.span, fmt::format("the directive '.{}' is not supported here", word.text));
    if (*has_number) parse_count(tokens_);
    return true;
  }

  void body(Function& function) {
    if (!tokens_.at("{")) tokens_.fail_expecting("'{' or ';'");
    std::vector<NameScope*> outer;
    do {
      if (tokens_.accept("{")) {
        if (outer.size() == limits::nesting)
          tokens_.fail(tokens_.previous(),
                       fmt::format("this is nested past the limit of {} levels", limits::nesting));
        outer.push_back(scope_);
        scope_ = &module_.scopes.emplace_back(NameScope{scope_});
      } else if (tokens_.accept("}")) {
        scope_ = outer.back();
        outer.pop_back();
      } else if (!tokens_.accept(";") && !remark() && !variables(tokens_.accept_dotted("extern"))) {
        statement(function);
      }
    } while (!outer.empty());
  }

  void statement(Function& function) {
    Statement made{.scope = scope_, .position = position_};
    if (tokens_.accept("@")) {
      const char prefix = tokens_.accept("!") ? '!' : '\0';
      const Token guard = tokens_.expect(Token::Kind::Name, "a predicate");
      made.guard = {.kind = Operand::Kind::Name, .prefix = prefix, .span = guard.span, .name = guard.text};
    }
    const Token name =
        tokens_.expect(Token::Kind::Name, tokens_.at(Token::Kind::End) ? "'}'" : "an instruction");
    made.span = name.span;
    if (!made.guard && tokens_.accept(":")) {
      made.label = &label(name);
      if (made.label->kind == Symbol::Kind::Label) function.body.push_back(std::move(made));
      return;
    }
    made.opcode = name.text;
    while (tokens_.at(Token::Kind::Dotted)) made.modifiers.push_back(tokens_.take().text);
    made.span.end = tokens_.previous().end;
    if (!tokens_.at(";")) {
      do
        made.operands.push_back(name.text == "call" && tokens_.at("(") ? parse_list(tokens_)
                                                                       : parse_operand(tokens_));
      while (tokens_.accept(","));
    }
    tokens_.expect(";");
    function.body.push_back(std::move(made));
  }

  const Symbol& label(const Token& name) {
    Symbol made{.kind = Symbol::Kind::Label, .name = name.text, .span = name.span};
    if (tokens_.accept_dotted("branchtargets")) {
      made.kind = Symbol::Kind::Targets;
      do made.values.emplace_back(made.values.size(), parse_expression(tokens_));
      while (tokens_.accept(","));
      tokens_.expect(";");
    } else if (tokens_.accept_dotted("callprototype") || tokens_.accept_dotted("calltargets")) {
      made.kind = Symbol::Kind::Opaque;
      while (!tokens_.at(";") && !tokens_.at(Token::Kind::End)) tokens_.take();
      tokens_.expect(";");
    }
    return declare(std::move(made));
  }

  Tokens tokens_;
  Module module_;
  NameScope* scope_;
  PositionId position_ = machine::no_id;
  std::map<std::array<std::uint32_t, 3>, PositionId> last_positions_;
};

}  // namespace

Module parse(const Source& source) { return FileParser(source).run(); }

}  // namespace fenceline::ptx
