#include "arguments.hpp"

#include <fenceline/error.hpp>
#include <fenceline/suggest.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

#include "footers.hpp"
#include "formats.hpp"
#include "option_kinds.hpp"
#include "values.hpp"

namespace fenceline::command {
namespace {

/// Declares the commands and their options, which write to one `Arguments`.
class Parser {
 public:
  Parser() {
    app_.footer(main_footer)->set_version_flag("--version", "fenceline " FENCELINE_VERSION);
    app_.require_subcommand(0, 1)->allow_extras()->option_defaults()->take_last();
    app_.get_formatter()->column_width(30);
    add_command(Command::Check, "check", "Answer the questions about each test", check_footer,
                &Parser::add_check);
    add_command(Command::Compare, "compare", "Check the same tests under several models, side by side",
                compare_footer, &Parser::add_compare);
    add_command(Command::Contrast, "contrast", "Search for a test that tells two models apart",
                contrast_footer, &Parser::add_contrast);
    add_command(Command::Refines, "refines", "Check that one test has no behaviour that another lacks",
                refines_footer, &Parser::add_refines);
    add_command(Command::Translate, "translate",
                "Print a test in another language, as a model of that sees it", translate_footer,
                &Parser::add_translate);
    add_command(Command::Explain, "explain",
                "Say why an outcome is allowed or forbidden, or how a finding happens", explain_footer,
                &Parser::add_explain);
    add_command(Command::Fix, "fix",
                "Find the least change of orders, scopes and fences that makes a test correct", fix_footer,
                &Parser::add_fix);
    add_command(Command::Models, "models", "List the built-in models, or print one with what it includes",
                models_footer, &Parser::add_models);
  }

  Arguments parse(int count, const char* const* words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::CallForHelp&) {
      return {.message = app_.help()};
    } catch (const CLI::CallForVersion& version) {
      return {.message = std::string(version.what()) + '\n'};
    } catch (const CLI::ParseError& error) {
      refuse_extras();
      throw Error(fmt::format("{}; see 'fenceline --help'", error.what()));
    }
    refuse_extras();
    if (app_.get_subcommands().empty()) throw Error("a command is required\n\n" + app_.help());
    for (const std::string& define : defines_) {
      const std::size_t equals = define.find('=');
      if (equals == 0 || define.empty()) throw Error(fmt::format("-D takes NAME=VALUE, not '{}'", define));
      arguments_.parse_options.defines[define.substr(0, equals)] =
          equals == std::string::npos ? "1" : define.substr(equals + 1);
    }
    for (const std::string& assignment : assignments_) {
      auto [name, values] = read_assignment(assignment);
      arguments_.parse_options.values[name] = std::move(values);
    }
    arguments_.model_options.include_folders.assign(include_folders_.begin(), include_folders_.end());
    arguments_.parse_options.include_folders = arguments_.model_options.include_folders;
    arguments_.parse_options.with.assign(other_files_.begin(), other_files_.end());
    if (!format_given_ && !formats_.empty()) arguments_.format = format_of_file(arguments_.output, formats_);
    // An entry of herd's log always has the states and the verdict.
    std::vector<std::string>& ask = arguments_.options.ask;
    if (arguments_.format == Format::Herd && !ask.empty()) ask.insert(ask.end(), {"states", "holds"});
    if (arguments_.format == Format::Herd) arguments_.options.keep_going = true;
    return arguments_;
  }

 private:
  /// Options are declared only for the command that is used, which keeps start-up short.
  void add_command(Command command, const char* name, const char* help, const char* footer,
                   void (Parser::*declare)(CLI::App&)) {
    CLI::App* app = app_.add_subcommand(name, help)->footer(footer);
    app->preparse_callback([this, command, declare, app](std::size_t) {
      arguments_.command = command;
      (this->*declare)(*app);
    });
  }

  void add_check(CLI::App& app) {
    add_paths(app);
    add_model(app);
    add_settings(app);
    add_questions(app);
    add_keep_going(app);
    add_long_searches(app);
    add_output(app, {Format::Text, Format::Herd, Format::Json, Format::Sarif});
  }

  void add_compare(CLI::App& app) {
    add_paths(app);
    add_list(
        app, "--models,--model,-m", arguments_.models, "A,B",
        "Built-in names or .cat files, each with any :OPTION=VALUE (default: those that can run the test)")
        ->delimiter(',');
    app.add_flag("--diff", arguments_.only_differences,
                 "Only the tests, or the states, on which the models differ or may differ");
    app.add_flag("--exit-code", arguments_.status_is_difference,
                 "Exit with 1 if the columns differ, 0 if they do not, and 3 if that is unknown");
    app.add_flag("--portability", arguments_.portability,
                 "A GPU test across schedulers, lockstep and subgroup sizes");
    add_settings(app);
    add_questions(app);
    add_output(app, {Format::Text, Format::Json, Format::Markdown, Format::Csv, Format::Html});
  }

  void add_contrast(CLI::App& app) {
    app.add_option("models", arguments_.models, "Two built-in names or .cat files, each with any :variant=V")
        ->type_name("")
        ->expected(2)
        ->take_all()
        ->required();
    add_count(app, "--events", arguments_.events, 1, 8,
              "Search both ways up to N events (default: until the first difference, or 6)");
    app.add_flag("--all", arguments_.all_tests, "Every minimal test, up to symmetry");
    add_list(app, "-I", include_folders_, "DIR", "A folder for cat includes");
    add_time_and_memory(app);
    add_output(app, {Format::Text, Format::Json, Format::Html, Format::Litmus});
  }

  void add_refines(CLI::App& app) {
    app.add_option("tests", arguments_.paths, "BEFORE and AFTER: two litmus tests")
        ->type_name("")
        ->expected(2)
        ->take_all()
        ->required();
    add_jobs(app);
    add_list(app, "--models,--model,-m", arguments_.models, "M[,M]",
             "The model of both, or of each (default: by each test's language)")
        ->delimiter(',');
    add_count(app, "--context", arguments_.context, 0, 4,
              "Also try all other threads of up to N accesses (default 0)");
    add_settings(app);
    add_output(app, {Format::Text, Format::Json, Format::Html});
  }

  void add_translate(CLI::App& app) {
    add_single(app, "file", arguments_.paths, "A litmus test, or - for standard input")->required();
    add_target(app, "--to", {"ptx", "vulkan", "x86", "arm", "riscv", "power"}, "The language to write");
    app.get_option("--to")->required();
    add_list(app, "-D", defines_, "NAME[=VALUE]", "Override a #define of the test");
    app.add_option("--output,-o", arguments_.output, "Write there")->type_name("FILE");
  }

  void add_target(CLI::App& app, const std::string& option, const std::vector<std::string>& names,
                  const std::string& help) {
    add_choice(
        app, option, names, [this, names](std::size_t i) { arguments_.target = names[i]; }, help);
  }

  void add_explain(CLI::App& app) {
    add_file(app);
    add_model(app);
    app.add_option("--state", arguments_.explain.state,
                   "The outcome to explain (default: the test's condition)")
        ->type_name("COND");
    app.add_flag("--all", arguments_.explain.all, "Walk through every allowed execution");
    add_count(app, "--max-executions", arguments_.explain.max_executions, 1, 1'000'000,
              "Stop --all there (default 1000)");
    add_ask(app);
    add_keep_going(app);
    add_settings(app);
    add_output(app, {Format::Text, Format::Json, Format::Dot, Format::Svg, Format::Html});
  }

  void add_fix(CLI::App& app) {
    add_file(app);
    add_model(app);
    app.add_flag("--weaken", arguments_.weaken,
                 "From a correct test, weaken orders and scopes and drop fences");
    add_target(app, "--target", {"webgpu"},
               "Keep to what WGSL can say: relaxed atomics and workgroup barriers");
    add_settings(app);
    add_ask(app);
    add_choice(
        app, "--format", {"text", "json"},
        [this](std::size_t i) { arguments_.format = i == 0 ? Format::Text : Format::Json; },
        "Of the report (default text)");
    app.add_option("--output,-o", arguments_.new_test, "Write the new test there, or the patch of a program")
        ->type_name("FILE");
  }

  void add_models(CLI::App& app) { add_single(app, "name", arguments_.models, "The model to print"); }

  static CLI::Option* add_single(CLI::App& app, const std::string& name, std::vector<std::string>& target,
                                 const std::string& help) {
    const auto store = [&target](const std::string& word) { target = {word}; };
    return app.add_option_function<std::string>(name, store, help)->type_name("");
  }

  void add_jobs(CLI::App& app) {
    add_count(app, "-j,--jobs", arguments_.jobs, 1, 1024, "Worker threads (default: all cores)");
  }

  void add_long_searches(CLI::App& app) {
    Options& options = arguments_.options;
    const auto store = [&](const std::string& word) { options.part = read_part("--part", word); };
    app.add_option_function<std::string>("--part", store,
                                         "Only share I of N of each test's executions; proves nothing")
        ->type_name("I/N");
    add_count(app, "--sample", options.sample, 1, INT32_MAX, "Only N random executions; proves nothing");
    add_count(app, "--seed", options.seed, 0, INT32_MAX, "Picks the executions of --sample (default 0)");
  }

  void add_file(CLI::App& app) {
    add_single(app, "file", arguments_.paths, "A litmus test, a program, or - for standard input")
        ->required();
    add_jobs(app);
  }

  void add_paths(CLI::App& app) {
    app.add_option("path", arguments_.paths,
                   "Litmus tests, programs (.c .cc .cpp .cxx .rs .ll .bc .cu .ptx .comp .spv .spvasm), "
                   "folders of .litmus and .test files, or - for standard input")
        ->type_name("")
        ->take_all()
        ->required();
    add_jobs(app);
    const auto store = [this](const std::string& word) { arguments_.shard = read_part("--shard", word); };
    app.add_option_function<std::string>("--shard", store, "Only slice I of N of the inputs, from 1")
        ->type_name("I/N");
  }

  void add_model(CLI::App& app) {
    add_single(app, "--model,-m", arguments_.models,
               "A built-in name or a .cat file (default: by the test's language)")
        ->type_name("M");
  }

  void add_ask(CLI::App& app) {
    add_list(app, "--ask", arguments_.options.ask, "Q,...",
             "Only these: states, holds, race or another flag, assert_fails, memory_error, hang, "
             "deadlock_prone, executions, queries")
        ->delimiter(',');
  }

  void add_keep_going(CLI::App& app) {
    app.add_flag("--keep-going", arguments_.options.keep_going,
                 "Search for every answer, also after a violation");
  }

  void add_questions(CLI::App& app) {
    add_ask(app);
    add_count(app, "--max-states", arguments_.options.max_states, 0, 2'000'000'000,
              "Stop listing states there (default 100000)");
  }

  void add_settings(CLI::App& app) {
    Options& options = arguments_.options;
    add_list(app, "--variant", arguments_.model_options.variants, "V", "Turn on a variant of the cat model")
        ->delimiter(',');
    app.add_option("--bell", arguments_.model_options.bell, "A bell file, to read before a .cat file")
        ->type_name("FILE");
    add_list(app, "-I", include_folders_, "DIR", "A folder for a program's headers, and for cat includes");
    add_list(app, "-D", defines_, "NAME[=VALUE]",
             "Define a macro, or override a #define of a litmus test; for Rust, a --cfg");
    add_list(app, "--with", other_files_, "FILE", "One more source or bitcode file of the same program");
    add_list(app, "--cflag", arguments_.parse_options.compiler_flags, "FLAG",
             "One more flag for the compiler, as in --cflag=-std=c++17");
    app.add_option_function<std::string>(
           "-p", [this](const std::string& word) { arguments_.parse_options.build_folder = word; },
           "Take a program's flags from the compile_commands.json there")
        ->type_name("DIR");
    add_launch(app);
    add_hardware(app);
    add_limits(app);
    add_choice(
        app, "--engine", {engine_names.begin(), engine_names.end()},
        [&](std::size_t i) { options.engine = static_cast<Engine>(i); },
        "z3 answers everything; direct and explore refuse what they cannot do (default auto)");
  }

  void add_launch(CLI::App& app) {
    ParseOptions& options = arguments_.parse_options;
    app.add_option_function<std::string>(
           "--groups", [&](const std::string& word) { options.groups = read_sides("--groups", word); },
           "Workgroups to launch, of a shader or a kernel with no main (default 1)")
        ->type_name("X[,Y[,Z]]");
    app.add_option_function<std::string>(
           "--threads", [&](const std::string& word) { options.threads = read_sides("--threads", word); },
           "Threads in each, of such a kernel")
        ->type_name("X[,Y[,Z]]");
    app.add_option("--entry", options.entry, "The kernel or entry point, if the file has several")
        ->type_name("NAME");
    add_list(app, "--set", assignments_, "NAME=V[,V...]",
             "A kernel's parameter, a push or specialization constant, or a buffer's member");
  }

  void add_hardware(CLI::App& app) {
    Options& options = arguments_.options;
    const std::vector<std::string> schedulers(scheduler_names.begin(), scheduler_names.end());
    add_choice(
        app, "--scheduler", schedulers, [&](std::size_t i) { options.scheduler = static_cast<Scheduler>(i); },
        "Which workgroups are promised progress (default: obe for CUDA and GLSL, or else fair)");
    add_choice(
        app, "--subgroup-scheduler", schedulers,
        [&](std::size_t i) { options.subgroup_scheduler = static_cast<Scheduler>(i); },
        "The same for the subgroups of a workgroup (default fair)");
    app.add_flag_callback(
           "--lockstep", [&] { options.lockstep = true; },
           "Lanes that disagree at a branch run one arm after the other")
        ->trigger_on_parse();
    app.add_flag_callback(
           "--no-lockstep", [&] { options.lockstep = false; },
           "They run independently (default: either way for GLSL, or else independently)")
        ->trigger_on_parse();
    add_count(app, "--subgroup-size", options.subgroup_size, 1, largest_subgroup_size,
              "Lanes in a warp or subgroup (default: each of 4 to 128 for GLSL, or else 32)");
  }

  void add_limits(CLI::App& app) {
    Options& options = arguments_.options;
    add_count(app, "--bound", options.bound, 0, 1'000'000,
              "The most times that a loop goes round (default: deepens by itself)");
    add_time_and_memory(app);
  }

  void add_time_and_memory(CLI::App& app) {
    Options& options = arguments_.options;
    app.add_option_function<std::string>(
           "--timeout", [&](const std::string& word) { options.timeout = read_timeout(word); },
           "For each test; what is undecided by then is unknown")
        ->type_name("SECONDS");
    app.add_option_function<std::string>(
           "--max-memory", [&](const std::string& word) { options.max_memory = read_size(word); },
           "For the whole process, such as 2G; what is undecided by then is unknown")
        ->type_name("SIZE");
  }

  void add_output(CLI::App& app, const std::vector<Format>& formats) {
    formats_ = formats;
    std::vector<std::string> names;
    names.reserve(formats.size());
    for (const Format format : formats) names.emplace_back(name_of(format));
    const auto store = [this](std::size_t i) {
      arguments_.format = formats_[i];
      format_given_ = true;
    };
    add_choice(app, "--format", names, store, "Default: by the extension of --output, or else text");
    app.add_option("--output,-o", arguments_.output,
                   "Write there; the file is replaced only when it is whole")
        ->type_name("FILE");
  }

  void refuse_extras() const {
    const bool has_command = !app_.get_subcommands().empty();
    const CLI::App& app = has_command ? *app_.get_subcommands().front() : app_;
    std::vector<std::string> extras = app_.remaining(true);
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
    for (const CLI::App* command : app_.get_subcommands({})) names.push_back(command->get_name());
    throw Error(fmt::format("'{}' is not one of the commands {}{}", word, fmt::join(names, ", "),
                            suggest(word, names)));
  }

  CLI::App app_{"fenceline checks concurrent C, C++, Rust and GPU code against axiomatic memory models.",
                "fenceline"};
  Arguments arguments_;
  std::vector<std::string> defines_;
  std::vector<std::string> assignments_;
  std::vector<std::string> include_folders_;
  std::vector<std::string> other_files_;
  std::vector<Format> formats_;
  bool format_given_ = false;
};

}  // namespace

Arguments parse_arguments(int count, const char* const* words) { return Parser().parse(count, words); }

}  // namespace fenceline::command
