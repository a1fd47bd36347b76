#include <fmt/format.h>

#include "cat/model.hpp"
#include "cat/syntax.hpp"
#include "vocabulary/questions.hpp"

namespace fenceline::cat {

std::optional<std::string_view> library_file(std::string_view name) {
  static constexpr auto files = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "models.inc"
  });
  for (const auto& [file, text] : files) {
    if (file == name) return text;
  }
  return std::nullopt;
}

std::string library_file_with_includes(std::string_view name) {
  const Source source{std::string(name), std::string(library_file(name).value())};
  Declarations ignored;
  std::string text;
  std::size_t copied = 0;
  for (const Statement& statement : parse_file(source, ignored).statements) {
    if (statement.kind != Statement::Kind::Include) continue;
    // Each built-in file has its title on its first line.
    const std::string included = library_file_with_includes(statement.name);
    const std::size_t title_end = included.find('\n');
    text += source.text().substr(copied, statement.span.begin - copied);
    text += fmt::format("(* Start of {0}: {1} *){2}\n(* End of {0} *)", statement.name,
                        included.substr(0, title_end), included.substr(title_end));
    copied = statement.span.end;
  }
  return text + source.text().substr(copied);
}

std::string canonical_flag(std::string_view name) {
  return name == "Dr" || name == "racy" || name == "data-race" || name == "dataRace"
             ? name_of(QuestionKind::Race)
             : std::string(name);
}

}  // namespace fenceline::cat
