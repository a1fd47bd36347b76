#include "parse/parse.hpp"

#include <fmt/format.h>
#include <fenceline/suggest.hpp>

#include <algorithm>
#include <array>
#include <cctype>

#include "parse/front_ends.hpp"
#include "parse/header_keys.hpp"
#include "parse/languages.hpp"
#include "support/lexer.hpp"
#include "support/lower_case.hpp"

namespace fenceline::parse {
namespace {

struct LanguageName {
  std::string_view name;
  Language language;
};
constexpr auto languages = std::to_array<LanguageName>({{"C", Language::C},
                                                        {"C++", Language::Cpp},
                                                        {"CUDA", Language::Cuda},
                                                        {"GLSL", Language::Glsl},
                                                        {"PTX", Language::Ptx},
                                                        {"Vulkan", Language::Vulkan},
                                                        {"X86", Language::X86},
                                                        {"X86_64", Language::X86},
                                                        {"AArch64", Language::AArch64},
                                                        {"RISCV", Language::Riscv},
                                                        {"PPC", Language::Power}});

bool same_letters(std::string_view a, std::string_view b) { return lower_case(a) == lower_case(b); }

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
      is_assembly_ = is_of_cpu(traits_of(entry.language).vocabulary);
      return entry.language;
    }
    if (is_mixedproxy()) {
      throw source_.error(span,
                          "this test is in the format of NVIDIA's mixedproxy tool, which fenceline does not "
                          "read: write it as a PTX test, with a column for each thread");
    }
    constexpr std::array other_machines = {"ARM", "MIPS", "BPF", "LISA", "Bell", "Java", "ASL", "OpenCL"};
    if (std::ranges::any_of(other_machines, [&](const char* other) { return same_letters(name, other); })) {
      throw source_.error(span, fmt::format("tests for {} are not supported: of herd7's formats, fenceline "
                                            "reads C, X86, X86_64, AArch64, RISCV and PPC",
                                            name));
    }
    if (name.starts_with("NEW") || source_.name().ends_with(".test")) return Language::Khronos;
    constexpr std::size_t shown = 40;
    std::vector<std::string> names;
    names.reserve(languages.size());
    for (const LanguageName& entry : languages) names.emplace_back(entry.name);
    throw source_.error(
        span, fmt::format("{}: a test starts with C, C++, CUDA, GLSL, PTX, Vulkan, X86, X86_64, AArch64, "
                          "RISCV or PPC, and then its name{}",
                          name.empty() ? "no language is named"
                                       : fmt::format("unknown language '{}'", name.substr(0, shown)),
                          suggest(name, names)));
  }

  /// The rest of the line, without its comments.
  std::string read_name() {
    if (is_assembly_) return read_first_name();
    const Span line{at_, line_end()};
    const std::uint32_t end = line.end;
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
    if (name.find('=', name.find('{')) != std::string::npos)
      throw source_.error(line, "all of this is the test's name: start the declarations on a new line");
    return name;
  }

  /// Reads the quoted strings and `Key=value` lines, and returns the offset of the code.
  std::uint32_t read_remarks(Assumptions& assumptions) {
    do {
      at_ = skip_blanks(source_, at_, Syntax::Columns);
    } while (skip_quotation() || read_key(assumptions) || skip_prose() || skip_sentences());
    return at_;
  }

 private:
  /// The first word of the line, as for herd7, which takes a second in parentheses for another name.
  std::string read_first_name() {
    const std::uint32_t begin = after_spaces(at_);
    if (skip_blanks(source_, begin, Syntax::Columns) != begin) return {};
    at_ = std::min(text_.find_first_of(" \t\r\n{\"", begin), text_.size());
    std::string name(text_.substr(begin, at_ - begin));
    const std::uint32_t end = line_end();
    while (at_ < end && text_[at_] != '{' && text_[at_] != '"' && !text_.substr(at_).starts_with("(*") &&
           !text_.substr(at_).starts_with("/*") && !text_.substr(at_).starts_with("//"))
      ++at_;
    return name;
  }

  /// It starts with a declaration such as `.global x;`, or with a thread such as `d0.b0.t0 {`.
  [[nodiscard]] bool is_mixedproxy() const {
    std::string shape;
    for (const char c : text_.substr(at_, line_end() - at_)) {
      if (std::isdigit(static_cast<unsigned char>(c)) == 0) shape += c;
    }
    constexpr std::array starts = {".global ", ".shared ", ".surfref ", ".texref ", "d.b.t"};
    return std::ranges::any_of(starts, [&](const char* start) { return shape.starts_with(start); });
  }

  /// In an assembly test, herd7 passes over whatever else comes before the declarations.
  bool skip_prose() {
    const std::size_t brace = is_assembly_ ? next_brace() : at_;
    if (brace == at_ || brace == std::string_view::npos || source_.text(word()) == "P0") return false;
    at_ = std::min<std::size_t>(brace, line_end());
    return true;
  }

  /// herd7 also passes over prose between the header and the `{` of a C test. Code cannot be mistaken for it,
  /// since no declaration starts with a capital before a type has been defined.
  bool skip_sentences() {
    const std::string_view first = source_.text(word());
    const std::size_t end = text_.find_first_of("{;(=#@", at_);
    const bool is_thread =
        first.starts_with('P') && first.find_first_not_of("0123456789", 1) == std::string_view::npos;
    if (first.empty() || std::isupper(static_cast<unsigned char>(first[0])) == 0 || is_thread ||
        end == std::string_view::npos || !text_.substr(end - 1).starts_with("\n{"))
      return false;
    if (is_about_hardware(first))
      throw source_.error(word(), "write an assumption as 'Key=value', and a remark in double quotes");
    at_ = end;
    return true;
  }

  std::size_t next_brace() {
    if (next_brace_ < at_) next_brace_ = text_.find('{', at_);
    return next_brace_;
  }

  bool skip_quotation() {
    if (!text_.substr(at_).starts_with('"')) return false;
    const std::size_t next = text_.find('"', at_ + 1);
    if (next == std::string_view::npos && is_assembly_) return false;
    if (next == std::string_view::npos) throw source_.error({at_, at_ + 1}, "this quotation is never closed");
    at_ = closing_quote(next) + 1;
    return true;
  }

  /// Quotes inside a quotation come in pairs. So where prose follows `next`, the quotation goes on to the
  /// second quote after it, and so on, unless a line of code comes first.
  [[nodiscard]] std::size_t closing_quote(std::size_t next) const {
    for (std::size_t quote = next; quote + 1 < text_.size();) {
      const std::string_view rest =
          text_.substr(std::min(text_.find_first_not_of(" \t", quote + 1), text_.size()));
      constexpr std::array endings = {"\n", "\r", "//", "/*", "(*", "{"};
      if (rest.empty() ||
          std::ranges::any_of(endings, [&](const char* end) { return rest.starts_with(end); }))
        return quote;
      const std::size_t inner = text_.find('"', quote + 1);
      const std::size_t outer = inner == std::string_view::npos ? inner : text_.find('"', inner + 1);
      if (outer == std::string_view::npos || has_code(text_.substr(quote, outer - quote))) break;
      quote = outer;
    }
    return next;
  }

  static bool has_code(std::string_view text) {
    constexpr std::array signs = {"\n{", "\nP0", "\n#", ";\n", ";\r"};
    return std::ranges::any_of(signs,
                               [&](const char* sign) { return text.find(sign) != std::string_view::npos; });
  }

  bool read_key(Assumptions& assumptions) {
    Span key = word();
    if (key.begin == key.end) return false;
    while (text_.substr(key.end).starts_with('-')) key.end = word(key.end + 1).end;
    const std::uint32_t equals = after_spaces(key.end);
    if (!text_.substr(equals).starts_with('=')) return false;
    const Span value = value_at(after_spaces(equals + 1));
    if (is_about_hardware(source_.text(key))) {
      read_assumption(source_, key, value, assumptions);
      at_ = value.end;
    } else if (equals != word().end) {
      return false;
    } else {
      if (source_.text(key) == "Variant") check_variants(value);
      if (source_.text(value).ends_with(';'))
        throw source_.error(key.to(value), "an initial value must stand between '{' and '}'");
      at_ = line_end();
    }
    return true;
  }

  /// herd7's variants change what a test means. An access of a second size is refused where it is.
  void check_variants(Span value) const {
    if (!is_assembly_ || source_.text(value) == "mixed") return;
    throw source_.error(value, fmt::format("the variant '{}' is not supported: there are no page tables, "
                                           "memory tags, faults or instruction fetches",
                                           source_.text(value)));
  }

  /// The rest of the line, up to a comment.
  [[nodiscard]] Span value_at(std::uint32_t begin) const {
    std::string_view value = text_.substr(begin, line_end() - begin);
    for (const char* const comment : {"//", "/*", "(*"}) value = value.substr(0, value.find(comment));
    return {begin, begin + static_cast<std::uint32_t>(value.find_last_not_of(" \t") + 1)};
  }

  [[nodiscard]] std::uint32_t after_spaces(std::uint32_t offset) const {
    return std::min(text_.find_first_not_of(" \t", offset), text_.size());
  }
  [[nodiscard]] Span word() const { return word(at_); }
  [[nodiscard]] Span word(std::uint32_t begin) const {
    const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '+' || c == '_'; };
    std::uint32_t end = begin;
    while (end < text_.size() && in_word(text_[end])) ++end;
    return {begin, end};
  }
  [[nodiscard]] std::uint32_t line_end() const {
    return std::min(text_.find_first_of("\r\n", at_), text_.size());
  }

  const Source& source_;
  std::string_view text_;
  std::uint32_t at_;
  bool is_assembly_ = false;
  std::size_t next_brace_ = 0;
};

/// `outcome` is the condition that replaces the test's own, or is empty.
Program parse(std::shared_ptr<const Source> source, const ParseOptions& options, Span outcome,
              const Sites* editable = nullptr) {
  Program program;
  program.source = std::move(source);
  program.options = options;
  program.condition.span = outcome;

  Header header(*program.source);
  program.language = header.read_language();
  program.traits = traits_of(program.language);
  if (program.language != Language::Khronos) program.name = header.read_name();
  if (program.name.empty()) program.name = std::filesystem::path(program.source->name()).stem().string();

  if (program.language == Language::Khronos) {
    parse_khronos(program);
  } else if (is_of_cpu(program.traits.vocabulary)) {
    parse_assembly(program, header.read_remarks(program.assumptions), editable);
  } else if (program.language == Language::Ptx || program.language == Language::Vulkan) {
    parse_columns(program, header.read_remarks(program.assumptions), editable);
  } else {
    parse_c_like(program, header.read_remarks(program.assumptions), editable);
  }
  return program;
}

}  // namespace

Program parse_test(std::shared_ptr<const Source> source, const ParseOptions& options) {
  return parse(std::move(source), options, {});
}

bool is_litmus_test(const std::filesystem::path& file) {
  try {
    return Header(Source::read(file)).read_language() != Language::Khronos;
  } catch (const Error&) {
    return false;
  }
}

Program for_editing(const Program& program) {
  return parse(program.source, program.options, {}, &program.sites);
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
