// Holds the man page and the bash completion against `--help`, for each command and in both directions; and
// `--help` against the tables of the library.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <fenceline/model.hpp>

#include <map>
#include <regex>
#include <set>

#include "shell.hpp"
#include "vocabulary/questions.hpp"

namespace fenceline {
namespace {

using testing::HasSubstr;
using testing::IsSupersetOf;
using Words = std::set<std::string>;

Words matches_of(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression), std::sregex_token_iterator()};
}

Words words_of(const std::string& text) { return matches_of(text, R"([^\s,|]+)"); }

std::string first_group(const std::string& text, const std::string& pattern) {
  std::smatch match;
  return std::regex_search(text, match, std::regex(pattern)) ? match[1].str() : "";
}

/// What a page says of one option.
struct Entry {
  /// What it calls the value, such as "FILE" or "text|json".
  std::string value;
  std::string description;

  /// The models, questions or file endings that the description lists after a colon.
  [[nodiscard]] Words listed() const {
    return words_of(first_group(description, R"((?:models?|built in|questions|a format):(.*?)\.( |$))"));
  }
  [[nodiscard]] std::string default_value() const {
    return first_group(description, R"(The default is (.*?)\.( |$))");
  }
};

/// By each name of the option.
using Entries = std::map<std::string, Entry>;

/// `text` starts as "-o, --output FILE" does, and has the description after two blanks.
void add_entry(Entries& entries, const std::string& text) {
  const std::string head = text.substr(0, text.find("  "));
  const std::string description = std::regex_replace(text.substr(head.size()), std::regex(R"(\s+)"), " ");
  const std::string value = first_group(head, R"( ([^-]\S*)$)");
  for (const std::string& name : words_of(head.substr(0, head.size() - value.size())))
    EXPECT_TRUE(entries.emplace(name, Entry{value, description}).second) << name << " is there twice";
}

Words names_of(const Entries& entries) {
  Words names;
  for (const auto& [name, entry] : entries) names.insert(name);
  return names;
}

class Help : public testing::Test {
 protected:
  [[nodiscard]] std::string output_of(const std::string& script) const { return shell.run(script).out; }

  [[nodiscard]] Words commands() const {
    return words_of(output_of(R"(fenceline --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\).*/\1/p')"));
  }

  [[nodiscard]] Entries help_of(const std::string& command) const {
    // Each entry comes to be on one line.
    std::istringstream lines(output_of("fenceline " + command + R"( --help | sed -z 's/\n   \+/  /g')"));
    Entries entries;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("  -")) add_entry(entries, line.substr(2));
    }
    return entries;
  }

  /// The options of the subsections whose headings name the command.
  [[nodiscard]] Entries man_page_of(const std::string& command) const {
    std::istringstream lines(man_page);
    std::vector<std::string> texts;
    bool applies = false;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with(".S")) {
        const Words heading = matches_of(line, "[a-z]+");
        applies = heading.contains(command) || heading.contains("every");
      } else if (applies && line == ".TP") {
        texts.emplace_back();
      } else if (applies) {
        texts.back() += line + "  ";
      }
    }
    Entries entries;
    for (const std::string& text : texts) add_entry(entries, text);
    return entries;
  }

  /// What bash offers for the last of the words.
  [[nodiscard]] Words completions(const std::string& words) const {
    return matches_of(output_of(fmt::format(R"(source "$ROOT/tools/package/completion.bash"
      COMP_WORDS=(fenceline {}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _fenceline; echo "${{COMPREPLY[*]}}")",
                                            words)),
                      R"(\S+)");
  }

  Shell shell;
  /// Without its changes of font, and the backslashes before its hyphens.
  const std::string man_page =
      output_of(R"(sed 's/\\f[A-Z]//g; s/\\-/-/g' "$ROOT/tools/package/fenceline.1")");
};

TEST_F(Help, AllThreeHaveTheSameCommands) {
  Words all = commands();
  EXPECT_THAT(all, IsSupersetOf({"check", "models"}));
  EXPECT_EQ(
      all,
      words_of(output_of(R"(sed -n '/^.SH COMMANDS/,/^.SH/s/^.B //p' "$ROOT/tools/package/fenceline.1")")));
  for (const std::string& command : all) {
    const std::string summary = output_of("fenceline " + command + " --help | sed -n 1p");
    EXPECT_THAT(man_page, HasSubstr(fmt::format(".B {}\n{}", command, summary)));
    EXPECT_THAT(man_page, HasSubstr(fmt::format("\nfenceline {} ", command)));
  }
  all.insert({"--help", "--version"});
  EXPECT_EQ(completions("''"), all);
}

TEST_F(Help, TheManPageHasTheSameOptionsValuesAndDefaults) {
  for (const std::string& command : commands()) {
    const Entries help = help_of(command);
    const Entries man = man_page_of(command);
    ASSERT_EQ(names_of(man), names_of(help)) << command;
    for (const auto& [name, entry] : help) {
      SCOPED_TRACE(fmt::format("{} {}", command, name));
      EXPECT_EQ(man.at(name).value, entry.value);
      EXPECT_EQ(man.at(name).listed(), entry.listed());
      EXPECT_EQ(man.at(name).default_value(), entry.default_value());
    }
  }
  const std::string endings = R"(\((\.\w+ ?)+\))";
  const Words of_inputs = matches_of(output_of(R"(fenceline check --help | tr -s ' \n' ' ')"), endings);
  EXPECT_EQ(of_inputs.size(), 2);
  EXPECT_EQ(matches_of(man_page, endings), of_inputs);
}

TEST_F(Help, BashCompletesTheSameOptionsAndValues) {
  for (const std::string& command : commands()) {
    const Entries help = help_of(command);
    EXPECT_EQ(completions(command + " -"), names_of(help)) << command;
    for (const auto& [name, entry] : help) {
      const bool has_choices = std::regex_match(entry.value, std::regex("[a-z].*"));
      if (!has_choices && !entry.value.starts_with("MODEL") && name != "--ask") continue;
      EXPECT_EQ(completions(fmt::format("{} {} ''", command, name)),
                has_choices ? words_of(entry.value) : entry.listed())
          << command << ' ' << name;
    }
  }
}

TEST_F(Help, BashCompletesPartsOfWords) {
  EXPECT_EQ(completions("co"), (Words{"compare", "contrast"}));
  EXPECT_EQ(completions("compare --models sc,rc"), Words{"sc,rc11"});
  EXPECT_EQ(completions("check --format = s"), Words{"sarif"});
  EXPECT_EQ(completions("check --variant ''"), Words{"nochains"});
  EXPECT_EQ(completions("contrast sc t"), Words{"tso"});
  EXPECT_EQ(completions("check --keep-going ''"), Words{});
}

TEST_F(Help, ListsTheModelsAndQuestionsOfTheLibrary) {
  const Entries help = help_of("check");
  const std::vector<std::string> models = Model::builtin_names();
  EXPECT_EQ(help.at("--model").listed(), Words(models.begin(), models.end()));
  Words questions;
  for (int kind = 0; kind <= static_cast<int>(QuestionKind::Queries); ++kind)
    questions.insert(name_of(static_cast<QuestionKind>(kind)));
  questions.erase(name_of(QuestionKind::OtherFlag));
  EXPECT_EQ(help.at("--ask").listed(), questions);
}

TEST_F(Help, EachEndingThatItListsForAProgramIsTakenAsOne) {
  const std::string lists = output_of(R"(fenceline check --help | tr -s ' \n' ' ' | grep -o '(\.[^)]*)')");
  // Only a program goes to a compiler or a reader of its own, so nothing asks it for a litmus test's header.
  const auto complaint = [&](const std::string& ending) {
    return output_of(fmt::format("echo '?' > t{0}; fenceline check t{0} 2>&1 | sed 's/t{0}/t/'", ending));
  };
  for (const std::string& ending : matches_of(lists, R"(\.\w+)"))
    EXPECT_NE(complaint(ending), complaint(".litmus")) << ending;
}

}  // namespace
}  // namespace fenceline
