#include "arguments.hpp"

#include <fenceline/error.hpp>
#include <fenceline/suggest.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <array>

#include "footers.hpp"
#include "help.hpp"
#include "options.hpp"

namespace fenceline::command {
namespace {

struct CommandInfo {
  Command command;
  const char* name;
  void (*declare)(CLI::App&, Arguments&);
  const char* footer;
  const char* summary;
};

constexpr std::array<CommandInfo, 8> command_table = {{
    {Command::Check, "check", declare_check, check_footer,
     "Find the outcomes, races, failed assertions and hangs of each test."},
    {Command::Compare, "compare", declare_compare, compare_footer,
     "Check the same tests under several models, side by side."},
    {Command::Explain, "explain", declare_explain, explain_footer,
     "Say why an outcome is allowed or forbidden, or how a finding happens."},
    {Command::Fix, "fix", declare_fix, fix_footer,
     "Find the least change of orders, scopes and fences that makes a test correct."},
    {Command::Contrast, "contrast", declare_contrast, contrast_footer,
     "Search for a litmus test that tells two models apart."},
    {Command::Refines, "refines", declare_refines, refines_footer,
     "Check that a change to a litmus test adds no behaviour."},
    {Command::Translate, "translate", declare_translate, translate_footer,
     "Print a litmus test in a GPU's language or in a CPU's assembly."},
    {Command::Models, "models", declare_models, models_footer,
     "List the built-in models, or print one with the files that it includes."},
}};

/// Throws `Error` for the first word that no command or option has taken.
void refuse_extras(const CLI::App& program) {
  const bool has_command = !program.get_subcommands().empty();
  const CLI::App& app = has_command ? *program.get_subcommands().front() : program;
  std::vector<std::string> extras = program.remaining(true);
  std::erase(extras, "--");
  if (extras.empty()) return;
  const std::string word = extras.front().substr(0, extras.front().find('='));
  std::vector<std::string> names;
  if (word.starts_with('-')) {
    for (const CLI::Option* option : app.get_options()) {
      for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    }
    if (std::ranges::count(names, word) > 0) throw Error(fmt::format("{} goes after the command", word));
    throw Error(fmt::format("'{}' has no option '{}'{}", app.get_name(), word, suggest(word, names)));
  }
  if (has_command) throw Error(fmt::format("'{}' did not expect '{}'", app.get_name(), extras.front()));
  for (const CLI::App* command : program.get_subcommands({})) names.push_back(command->get_name());
  throw Error(fmt::format("'{}' is not one of the commands {}{}", word, fmt::join(names, ", "),
                          suggest(word, names)));
}

void declare_commands(CLI::App& program, Arguments& arguments) {
  program.option_defaults()->take_last()->group("Options");
  program.set_help_flag("-h,--help", "Print this help.");
  program.set_version_flag("--version", "fenceline " FENCELINE_VERSION)->description("Print the version.");
  program.footer(main_footer)->require_subcommand(0, 1)->allow_extras();
  for (const CommandInfo& info : command_table) {
    CLI::App* const app = program.add_subcommand(info.name, info.summary)->footer(info.footer);
    app->get_help_ptr()->group("Options");
    // Options are declared only for the command that is used, which keeps start-up short.
    app->preparse_callback([&info, &arguments, app](std::size_t) {
      arguments.command = info.command;
      info.declare(*app, arguments);
    });
  }
}

}  // namespace

Arguments parse_arguments(int count, const char* const* words) {
  Arguments arguments;
  CLI::App program("fenceline checks concurrent C, C++, Rust and GPU code against axiomatic memory models.",
                   "fenceline");
  declare_commands(program, arguments);
  const auto chosen = [&]() -> const CLI::App& {
    return program.get_subcommands().empty() ? program : *program.get_subcommands().front();
  };
  try {
    program.parse(count, words);
  } catch (const CLI::CallForHelp&) {
    return {.message = help_text(chosen())};
  } catch (const CLI::CallForVersion& version) {
    return {.message = std::string(version.what()) + '\n'};
  } catch (const CLI::ParseError& error) {
    refuse_extras(program);
    throw Error(fmt::format("{}; see 'fenceline {}--help'", error.what(),
                            &chosen() == &program ? "" : chosen().get_name() + ' '));
  }
  refuse_extras(program);
  if (arguments.command == Command::Print) throw Error("a command is required\n\n" + help_text(program));
  if (arguments.format == Format::Herd) {
    // An entry of herd's log always has the states and the verdict.
    std::vector<std::string>& ask = arguments.options.ask;
    if (!ask.empty()) ask.insert(ask.end(), {"states", "holds"});
    arguments.options.keep_going = true;
  }
  return arguments;
}

}  // namespace fenceline::command
