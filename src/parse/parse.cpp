#include "parse/parse.hpp"

#include <fmt/core.h>
#include <fenceline/suggest.hpp>

#include <algorithm>
#include <array>
#include <cctype>

#include "parse/front_ends.hpp"
#include "support/lexer.hpp"

namespace fenceline::parse {
namespace {

struct LanguageName {
  std::string_view name;
  Language language;
};
constexpr std::array<LanguageName, 6> languages = {{{"C", Language::C},
                                                    {"C++", Language::Cpp},
                                                    {"CUDA", Language::Cuda},
                                                    {"GLSL", Language::Glsl},
                                                    {"PTX", Language::Ptx},
                                                    {"Vulkan", Language::Vulkan}}};

bool same_letters(std::string_view a, std::string_view b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

/// What comes before the code: the language, the name, quoted strings and `Key=value` lines.
class Header {
 public:
  explicit Header(const Source& source)
      : source_(source), text_(source.text()), at_(skip_blanks(source, source.start(), Syntax::CLike)) {
    if (at_ == text_.size()) {
      throw source_.error({source.start(), source.start()},
                          "the test is empty: start it with its language and name, such as 'C++ my-test'");
    }
  }

  Language read_language() {
    const Span span = word();
    const std::string_view name = source_.text(span);
    for (const LanguageName& entry : languages) {
      if (!same_letters(name, entry.name)) continue;
      at_ = span.end;
      return entry.language;
    }
    if (name.starts_with("NEW") || source_.name().ends_with(".test")) return Language::Khronos;
    constexpr std::size_t shown = 40;
    std::vector<std::string> names;
    names.reserve(languages.size());
    for (const LanguageName& entry : languages) names.emplace_back(entry.name);
    throw source_.error(
        span, fmt::format("{}: a test starts with C, C++, CUDA, GLSL, PTX or Vulkan, and then its name{}",
                          name.empty() ? "no language is named"
                                       : fmt::format("unknown language '{}'", name.substr(0, shown)),
                          suggest(name, names)));
  }

  /// The rest of the line, without its comments.
  std::string read_name() {
    const std::uint32_t end = line_end();
    std::string name;
    for (bool first = true; at_ < end; first = false) {
      const bool may_be_gap = first || text_[at_] == ' ' || text_[at_] == '\t';
      const std::uint32_t next = may_be_gap ? skip_blanks(source_, at_, Syntax::Columns) : at_;
      if (next == at_) {
        name += text_[at_++];
      } else {
        if (!name.empty() && next < end) name += ' ';
        at_ = next;
      }
    }
    return name;
  }

  /// Returns the offset of the code.
  std::uint32_t skip_remarks() {
    while (true) {
      at_ = skip_blanks(source_, at_, Syntax::Columns);
      const std::uint32_t after_word = word().end;
      if (text_.substr(at_).starts_with('"')) {
        const std::size_t close = text_.find('"', at_ + 1);
        if (close == std::string_view::npos)
          throw source_.error({at_, at_ + 1}, "this quotation is never closed");
        at_ = close + 1;
      } else if (after_word > at_ && text_.substr(after_word).starts_with('=')) {
        at_ = line_end();
      } else {
        return at_;
      }
    }
  }

 private:
  [[nodiscard]] Span word() const {
    const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '+' || c == '_'; };
    std::uint32_t end = at_;
    while (end < text_.size() && in_word(text_[end])) ++end;
    return {at_, end};
  }
  [[nodiscard]] std::uint32_t line_end() const {
    return std::min(text_.find_first_of("\r\n", at_), text_.size());
  }

  const Source& source_;
  std::string_view text_;
  std::uint32_t at_;
};

/// `outcome` is the condition that replaces the test's own, or is empty.
Program parse(std::shared_ptr<const Source> source, const ParseOptions& options, Span outcome) {
  Program program;
  program.source = std::move(source);
  program.options = options;
  program.condition.span = outcome;

  Header header(*program.source);
  program.language = header.read_language();
  if (program.language != Language::Khronos) program.name = header.read_name();
  if (program.name.empty()) program.name = std::filesystem::path(program.source->name()).stem().string();

  if (program.language == Language::Khronos) {
    parse_khronos(program);
  } else if (program.language == Language::Ptx || program.language == Language::Vulkan) {
    parse_columns(program, header.skip_remarks());
  } else {
    parse_c_like(program, header.skip_remarks());
  }
  return program;
}

}  // namespace

Program parse_test(std::shared_ptr<const Source> source, const ParseOptions& options) {
  return parse(std::move(source), options, {});
}

Program with_outcome(const Program& program, std::string_view proposition) {
  const Source& source = *program.source;
  if (program.language == Language::Khronos) {
    throw Error("a Khronos test has no registers for an outcome to name: write the values after its loads",
                {source.name()});
  }
  std::string text = fmt::format("{}\nexists {}", source.text(), proposition);
  const Span outcome{static_cast<std::uint32_t>(source.text().size() + 1),
                     static_cast<std::uint32_t>(text.size())};
  try {
    return parse(std::make_shared<const Source>(source.name(), std::move(text)), program.options, outcome);
  } catch (const Error& error) {
    // The position would be on a line that the user's file does not have.
    throw Error(fmt::format("in the outcome '{}': {}", proposition, error.message()), {source.name()});
  }
}

}  // namespace fenceline::parse
