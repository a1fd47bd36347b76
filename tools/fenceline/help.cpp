#include "help.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>
#include <vector>

namespace fenceline::command {
namespace {

constexpr std::size_t help_width = 100;
constexpr std::size_t description_column = 28;

/// A name, and beside it a description that is wrapped. A long name gets a line to itself.
std::string help_entry(const std::string& name, const std::string& description) {
  std::string text;
  std::string line = "  " + name;
  const auto start_line = [&] {
    text += line + '\n';
    line.clear();
  };
  if (line.size() + 2 > description_column) start_line();
  std::istringstream words(description);
  for (std::string word; words >> word;) {
    if (line.size() + 1 + word.size() > help_width) start_line();
    line.resize(std::max(line.size() + 1, description_column), ' ');
    line += word;
  }
  return text + line + '\n';
}

/// "-m, --model MODEL".
std::string spelling_of(const CLI::Option& option) {
  std::vector<std::string> names;
  for (const std::string& name : option.get_snames()) names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) names.push_back("--" + name);
  const std::string value = option.get_items_expected_max() == 0 ? "" : option.get_type_name();
  return fmt::format("{}{}{}", fmt::join(names, ", "), value.empty() ? "" : " ", value);
}

/// The options under the heading of each group, in the order in which the groups first appear.
std::string options_text(const CLI::App& app) {
  std::vector<std::pair<std::string, std::string>> groups;
  for (const CLI::Option* const option : app.get_options()) {
    if (option->get_positional()) continue;
    const std::string& heading = option->get_group();
    auto group = std::ranges::find_if(groups, [&](const auto& known) { return known.first == heading; });
    if (group == groups.end()) group = groups.insert(group, {heading, ""});
    group->second += help_entry(spelling_of(*option), option->get_description());
  }
  std::string text;
  for (const auto& [heading, entries] : groups) text += fmt::format("\n{}:\n{}", heading, entries);
  return text;
}

}  // namespace

std::string help_text(const CLI::App& app) {
  std::string usage = app.get_parent() == nullptr ? "COMMAND" : app.get_name();
  std::string operands;
  for (const CLI::Option* const option : app.get_options()) {
    if (option->get_positional()) {
      usage += ' ' + option->get_type_name();
      operands +=
          (operands.empty() ? "\n" : "") + help_entry(option->get_type_name(), option->get_description());
    } else if (option->get_required()) {
      usage += ' ' + spelling_of(*option);
    }
  }
  std::string commands;
  for (const CLI::App* const command : app.get_subcommands({}))
    commands += help_entry(command->get_name(), command->get_description());
  return fmt::format("{}\n\nUsage: fenceline {} [OPTION]...\n{}{}{}{}\n{}\n", app.get_description(), usage,
                     operands, commands.empty() ? "" : "\nCommands:\n", commands, options_text(app),
                     app.get_footer());
}

}  // namespace fenceline::command
