#include "parse/clike/syntax/decoration.hpp"

#include <fmt/format.h>

#include <span>

#include "parse/clike/syntax/words.hpp"

namespace fenceline::parse::clike {
namespace {

bool is_harmless_pragma(std::span<const std::string_view> words) {
  if (words.empty()) return true;
  if (is_one_of(words[0], {"GCC", "clang"})) {
    return words.size() > 1 &&
           (is_one_of(words[1], {"diagnostic", "unroll", "system_header", "warning", "visibility"}) ||
            (words[1] == "loop" && words.size() == 4 && words[2].starts_with("unroll")));
  }
  return words[0].starts_with("nv_diag") || words[0].starts_with("diag_") ||
         is_one_of(words[0], {"once", "unroll", "nounroll", "warning", "message", "region", "endregion",
                              "mark", "nv_exec_check_disable", "hd_warning_disable",
                              "use_vulkan_memory_model", "shader_stage", "optimize", "debug"});
}

bool is_harmless_attribute(std::string_view name) {
  if (strip_prefix(name, "__")) strip_suffix(name, "__");
  // Warnings, hints about speed, and the annotations of Clang's thread safety analysis.
  return name.starts_with("no_sanitize") || name.ends_with("capability") || name.ends_with("guarded_by") ||
         is_one_of(name, {"nodiscard",
                          "maybe_unused",
                          "fallthrough",
                          "deprecated",
                          "unused",
                          "used",
                          "warn_unused_result",
                          "visibility",
                          "nothrow",
                          "noreturn",
                          "artificial",
                          "may_alias",
                          "carries_dependency",
                          "likely",
                          "unlikely",
                          "hot",
                          "cold",
                          "always_inline",
                          "forceinline",
                          "noinline",
                          "flatten",
                          "dont_flatten",
                          "branch",
                          "unroll",
                          "dont_unroll",
                          "loop",
                          "subgroup_uniform_control_flow",
                          "lockable",
                          "scoped_lockable",
                          "locks_excluded",
                          "no_thread_safety_analysis"});
}

bool is_harmless_keyword(std::string_view word, Language language) {
  if (language == Language::Glsl && is_one_of(word, {"highp", "writeonly", "precise"})) return true;
  return is_one_of(word, {"inline", "__inline", "__inline__", "__forceinline", "__forceinline__",
                          "__noinline__", "__always_inline", "__device__", "__host__", "__managed__",
                          "noexcept", "register", "constinit", "typename", "__rcu"});
}

class Decoration {
 public:
  Decoration(const Source& source, Language language) : source_(source), language_(language) {}

  std::vector<Token> run(std::span<const Token> tokens) {
    kept_.reserve(tokens.size());
    while (!tokens.empty()) {
      const std::size_t length = take(tokens);
      if (length == 0) kept_.push_back(tokens[0]);
      tokens = tokens.subspan(std::max<std::size_t>(1, length));
    }
    return std::move(kept_);
  }

 private:
  /// The length of the decoration that `tokens` starts with, or 0.
  std::size_t take(std::span<const Token> tokens) {
    const std::string_view word = tokens[0].text;
    const std::string_view following = tokens.size() > 1 ? tokens[1].text : "";
    if (same_text(word, "[") && following == "[") return attributes(group(tokens, "]"));
    if (tokens[0].kind != Token::Kind::Name || word.size() < 4) return 0;
    if (same_text(following, "(")) {
      if (is_one_of(word, {"__attribute__", "__declspec"})) return 1 + attributes(group(tokens.subspan(1)));
      if (is_one_of(word, {"__launch_bounds__", "noexcept"})) return 1 + group(tokens.subspan(1)).size();
      if (is_one_of(word, {"_Alignas", "__align__"})) return keep_as_alignas(tokens[0]);
    }
    if (language_ == Language::Glsl && is_one_of(word, {"mediump", "lowp"})) {
      throw source_.error(tokens[0].span,
                          fmt::format("'{}' may make an integer narrower, which is not supported", word));
    }
    return is_harmless_keyword(word, language_) && following != "namespace" ? 1 : 0;
  }

  /// The bracketed group that `tokens` starts with.
  [[nodiscard]] std::span<const Token> group(std::span<const Token> tokens,
                                             std::string_view close = ")") const {
    int depth = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      depth += static_cast<int>(tokens[i].text == tokens[0].text) - static_cast<int>(tokens[i].text == close);
      if (depth == 0) return tokens.first(i + 1);
    }
    throw source_.error(tokens[0].span, "this bracket is never closed");
  }

  std::size_t keep_as_alignas(Token word) {
    word.text = "alignas";
    kept_.push_back(word);
    return 1;
  }

  std::size_t attributes(std::span<const Token> list) {
    // The last token is a bracket, so a name has one after it.
    for (std::size_t i = 0; i < list.size(); ++i) {
      const Token& name = list[i];
      if (name.kind != Token::Kind::Name || list[i + 1].text == "::") continue;
      const auto arguments = list[i + 1].text == "(" ? group(list.subspan(i + 1)) : std::span<const Token>();
      i += arguments.size();
      if (is_one_of(name.text, {"aligned", "__aligned__", "align"}) && !arguments.empty()) {
        keep_as_alignas(name);
        kept_.insert(kept_.end(), arguments.begin(), arguments.end());
      } else if (!is_harmless_attribute(name.text)) {
        throw source_.error(name.span, fmt::format("the attribute '{}' is not supported, and it may change "
                                                   "what the code means: write the code without it",
                                                   name.text));
      }
    }
    return list.size();
  }

  const Source& source_;
  Language language_;
  std::vector<Token> kept_;
};

}  // namespace

std::string_view check_directive(const Source& source, const Token& directive) {
  const std::vector<std::string_view> words = split(directive.text.substr(1), " \t\\\r\n()<\"/");
  if (words.empty()) return {};
  // An extension only makes names and qualifiers available, and each of those is checked where it is used.
  if (is_one_of(words[0], {"include", "version", "extension", "line", "warning"}) ||
      (words[0] == "pragma" && is_harmless_pragma(std::span(words).subspan(1)))) {
    return words[0];
  }
  if (words[0].starts_with("if") || words[0].starts_with("el") || words[0] == "endif") {
    throw source.error(directive.span, "#if and #ifdef are not supported: keep the branch that you want");
  }
  throw source.error(directive.span, words[0] == "pragma"
                                         ? "this pragma is not supported, and it may change what the code "
                                           "means: write the code without it"
                                         : "this directive is not supported; a comment starts with '//'");
}

std::vector<Token> without_decoration(const Source& source, Language language,
                                      const std::vector<Token>& tokens) {
  return Decoration(source, language).run(tokens);
}

}  // namespace fenceline::parse::clike
