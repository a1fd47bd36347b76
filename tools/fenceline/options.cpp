// The options of each command. The man page and docs/command.md list the same ones, and tests hold them to
// it.

#include "options.hpp"

#include "formats.hpp"
#include "option_kinds.hpp"

namespace fenceline::command {
namespace {

constexpr const char* program_kinds =
    "a program in C, C++, Rust or LLVM IR (.c .cc .cpp .cxx .rs .ll .bc), GPU code (.cu .ptx .comp .spv "
    ".spvasm)";

/// The help lists the options that are declared from now on under this heading.
void start_group(CLI::App& app, const std::string& heading) { app.option_defaults()->group(heading); }

std::string builtin_models() { return fmt::format("{}", fmt::join(Model::builtin_names(), ", ")); }

void add_paths(CLI::App& app, Arguments& arguments) {
  add_list(app, "PATH", "PATH...", append_to(arguments.paths),
           fmt::format("A litmus test, {}, a folder of .litmus and .test files, or - for standard input.",
                       program_kinds))
      ->allow_extra_args()
      ->required();
  add_word(
      app, "--shard", "I/N", [&](const std::string& word) { arguments.shard = read_part("--shard", word); },
      "Take only every Nth input, starting at the Ith. I is from 1 to N.");
}

void add_file(CLI::App& app, Arguments& arguments) {
  add_operand(app, "FILE", arguments.paths,
              fmt::format("A litmus test, {}, or - for standard input.", program_kinds));
}

void add_model(CLI::App& app, Arguments& arguments) {
  add_word(
      app, "--model,-m", "MODEL", append_to(arguments.models),
      fmt::format("Use this .cat file or built-in model: {}. The default is that of the test's language.",
                  builtin_models()));
}

void add_ask(CLI::App& app, Arguments& arguments) {
  add_list(
      app, "--ask", "QUESTION,...", append_to(arguments.options.ask),
      "Answer only these questions: states, holds, race, assert_fails, memory_error, hang, deadlock_prone, "
      "executions, queries. Any other flag of the model is a question too. The default is all that apply, "
      "except executions.")
      ->delimiter(',');
}

void add_keep_going(CLI::App& app, Arguments& arguments) {
  app.add_flag("--keep-going", arguments.options.keep_going,
               "Search for every answer, also after a violation. --ask does so too.");
}

void add_max_states(CLI::App& app, Arguments& arguments) {
  add_count(app, "--max-states", arguments.options.max_states, 0, 2'000'000'000,
            "List at most N final states. The default is 100000.");
}

void add_format(CLI::App& app, Arguments& arguments, const std::vector<Format>& formats,
                const std::string& help) {
  std::vector<std::string> names;
  names.reserve(formats.size());
  for (const Format format : formats) names.emplace_back(name_of(format));
  add_choice(
      app, "--format", names, [&arguments, formats](std::size_t i) { arguments.format = formats[i]; }, help);
}

void add_report(CLI::App& app, Arguments& arguments, const std::vector<Format>& formats,
                const std::string& more_help = {}) {
  add_format(app, arguments, formats,
             "Write the report in this format. The default follows the ending of --output, or else is text.");
  const auto store = [&app, &arguments, formats](const std::string& word) {
    arguments.output = word;
    if (app.count("--format") == 0) arguments.format = format_of_file(word, formats);
  };
  add_word(
      app, "--output,-o", "FILE", store,
      fmt::format("Write the report to this file, which is replaced only when the new one is whole. These "
                  "endings choose a format: {}. {}",
                  fmt::join(endings_of(formats), " "), more_help));
}

void add_defines(CLI::App& app, Arguments& arguments, const std::string& help) {
  const auto store = [&](const std::string& word) {
    const std::size_t equals = word.find('=');
    if (equals == 0 || word.empty()) throw Error(fmt::format("-D takes NAME=VALUE, not '{}'", word));
    arguments.parse_options.defines[word.substr(0, equals)] =
        equals == std::string::npos ? "1" : word.substr(equals + 1);
  };
  add_list(app, "-D", "NAME[=VALUE]", store, help);
}

void add_include_folders(CLI::App& app, Arguments& arguments, const std::string& what) {
  const auto store = [&](const std::string& word) {
    arguments.model_options.include_folders.emplace_back(word);
    arguments.parse_options.include_folders.emplace_back(word);
  };
  add_list(app, "-I", "DIR", store, fmt::format("Look in this folder for {}.", what));
}

void add_model_reading(CLI::App& app, Arguments& arguments) {
  start_group(app, "Reading the model and the test");
  add_list(app, "--variant", "NAME,...", append_to(arguments.model_options.variants),
           "Turn on these variants of the model. 'fenceline models' lists them.")
      ->delimiter(',');
  add_word(app, "--bell", "FILE", assign_to(arguments.model_options.bell),
           "Read this bell file before a .cat file.");
}

void add_launch(CLI::App& app, ParseOptions& options) {
  start_group(app, "Launching a shader, or a kernel that has no host code");
  add_word(
      app, "--groups", "X[,Y[,Z]]",
      [&](const std::string& word) { options.groups = read_sides("--groups", word); },
      "Launch this many workgroups (blocks). The default is 1.");
  add_word(
      app, "--threads", "X[,Y[,Z]]",
      [&](const std::string& word) { options.threads = read_sides("--threads", word); },
      "Give each workgroup of a kernel this many threads. A shader has its own size.");
  add_word(app, "--entry", "NAME", assign_to(options.entry),
           "Launch this kernel or entry point, if the file has several.");
  const auto assign = [&](const std::string& word) {
    auto [name, values] = read_assignment(word);
    options.values[name] = std::move(values);
  };
  add_list(app, "--set", "NAME=V[,V...]", assign,
           "Set a kernel's parameter, a push constant, a specialization constant or a buffer's member.");
}

void add_hardware(CLI::App& app, Options& options) {
  start_group(app, "What a GPU promises");
  const std::vector<std::string> schedulers(scheduler_names.begin(), scheduler_names.end());
  add_choice(
      app, "--scheduler", schedulers, [&](std::size_t i) { options.scheduler = static_cast<Scheduler>(i); },
      "Say which workgroups are promised progress. The default is obe for CUDA, GLSL and all real GPU code, "
      "and fair for the rest.");
  add_choice(
      app, "--subgroup-scheduler", schedulers,
      [&](std::size_t i) { options.subgroup_scheduler = static_cast<Scheduler>(i); },
      "Say which subgroups (warps) of a workgroup are promised progress. The default is fair.");
  app.add_flag_callback(
         "--lockstep", [&] { options.lockstep = true; },
         "Assume that lanes which disagree at a branch run one arm after the other.")
      ->trigger_on_parse();
  app.add_flag_callback(
         "--no-lockstep", [&] { options.lockstep = false; },
         "Assume that lanes run independently. That is the default, except that a verdict on GLSL or SPIR-V "
         "holds either way.")
      ->trigger_on_parse();
  add_count(
      app, "--subgroup-size", options.subgroup_size, 1, largest_subgroup_size,
      "Give a subgroup N lanes, from 1 to 128. The default is each of 4, 8, 16, 32, 64 and 128 for GLSL "
      "and SPIR-V, and 32 for the rest.");
}

/// `timed` is what gets the time, such as "each test".
void add_time_and_memory(CLI::App& app, Options& options, const std::string& timed) {
  add_word(
      app, "--timeout", "SECONDS", [&](const std::string& word) { options.timeout = read_timeout(word); },
      fmt::format("Give {} this much time. What is undecided by then is unknown.", timed));
  add_word(
      app, "--max-memory", "SIZE", [&](const std::string& word) { options.max_memory = read_size(word); },
      "Stop when the process holds this much memory, such as 500M or 2G. What is undecided by then is "
      "unknown. "
      "The default is three quarters of the available memory.");
}

void add_search(CLI::App& app, Arguments& arguments, const std::string& timed) {
  Options& options = arguments.options;
  start_group(app, "The search");
  add_count(app, "--bound", options.bound, 0, 1'000'000,
            "Let a loop go round at most N times. By default the search deepens by itself.");
  add_time_and_memory(app, options, timed);
  add_choice(
      app, "--engine", {engine_names.begin(), engine_names.end()},
      [&](std::size_t i) { options.engine = static_cast<Engine>(i); },
      "Search with this engine. z3 takes every litmus test, and only explore takes real programs. The "
      "default, "
      "auto, picks for each test.");
  add_count(app, "-j,--jobs", arguments.jobs, 1, 1024, "Use N threads. The default is one for each core.");
}

/// What the commands share that take real programs as well as litmus tests.
void add_settings(CLI::App& app, Arguments& arguments, const std::string& timed) {
  ParseOptions& input = arguments.parse_options;
  add_model_reading(app, arguments);
  add_include_folders(app, arguments, "a program's headers, and for the files that a model includes");
  add_defines(
      app, arguments,
      "Define a macro of a program, or override a #define of a litmus test. For Rust it is a cfg option.");
  add_list(app, "--with", "FILE", append_to(input.with),
           "Add one more source or bitcode file to the program.");
  add_list(app, "--cflag", "FLAG", append_to(input.compiler_flags),
           "Pass one more flag to the compiler, as in --cflag=-std=c++17.");
  add_word(app, "-p", "DIR", assign_to(input.build_folder),
           "Take a program's flags from the compile_commands.json in this folder.");
  add_launch(app, input);
  add_hardware(app, arguments.options);
  add_search(app, arguments, timed);
}

CLI::Option* add_target(CLI::App& app, Arguments& arguments, const std::string& option,
                        const std::vector<std::string>& names, const std::string& help) {
  return add_choice(
      app, option, names, [&arguments, names](std::size_t i) { arguments.target = names[i]; }, help);
}

}  // namespace

void declare_check(CLI::App& app, Arguments& arguments) {
  Options& options = arguments.options;
  add_model(app, arguments);
  add_ask(app, arguments);
  add_keep_going(app, arguments);
  add_max_states(app, arguments);
  add_report(app, arguments, {Format::Text, Format::Herd, Format::Json, Format::Sarif});
  add_paths(app, arguments);
  add_settings(app, arguments, "each test");
  add_word(
      app, "--part", "I/N", [&](const std::string& word) { options.part = read_part("--part", word); },
      "Search only the Ith of N shares of each test's executions. This can find a fault, but proves "
      "nothing.");
  add_count(app, "--sample", options.sample, 1, INT32_MAX,
            "Run only N random executions. This can find a fault, but proves nothing.");
  add_count(app, "--seed", options.seed, 0, INT32_MAX,
            "Pick the executions of --sample with this seed. The default is 0.");
}

void declare_compare(CLI::App& app, Arguments& arguments) {
  add_list(app, "--models,--model,-m", "MODEL,...", append_to(arguments.models),
           fmt::format(
               "Compare these .cat files or built-in models: {}. Each may have options of its own, as in "
               "vulkan:scheduler=obe:subgroup-size=8. The default is the built-in models that suit the test.",
               builtin_models()))
      ->delimiter(',');
  app.add_flag("--diff", arguments.only_differences,
               "Show only the tests, or the states, on which the models differ or may differ.");
  app.add_flag("--exit-code", arguments.status_is_difference,
               "Exit with 1 if the models differ, with 0 if they do not, and with 3 if that is unknown.");
  app.add_flag(
      "--portability", arguments.portability,
      "Compare kinds of GPU in place of models: each scheduler and subgroup size, in lockstep and not.");
  add_ask(app, arguments);
  add_max_states(app, arguments);
  add_report(app, arguments, {Format::Text, Format::Json, Format::Markdown, Format::Csv, Format::Html});
  add_paths(app, arguments);
  add_settings(app, arguments, "each test, under all its models together,");
}

void declare_explain(CLI::App& app, Arguments& arguments) {
  add_file(app, arguments);
  add_model(app, arguments);
  add_word(app, "--state", "CONDITION", assign_to(arguments.explain.state),
           "Explain this outcome. The default is that of the test's condition.");
  app.add_flag("--all", arguments.explain.all, "Show every allowed execution.");
  add_count(app, "--max-executions", arguments.explain.max_executions, 1, 1'000'000,
            "With --all, show at most N executions. The default is 1000.");
  add_ask(app, arguments);
  add_keep_going(app, arguments);
  add_report(app, arguments, {Format::Text, Format::Json, Format::Dot, Format::Svg, Format::Html});
  add_settings(app, arguments, "the test");
}

void declare_fix(CLI::App& app, Arguments& arguments) {
  add_file(app, arguments);
  add_model(app, arguments);
  app.add_flag(
      "--weaken", arguments.weaken,
      "Start from a correct test, and weaken orders and scopes and drop fences while it stays correct.");
  add_target(app, arguments, "--target", {"webgpu"},
             "Keep to what WGSL can say: relaxed atomics and workgroup barriers.");
  add_ask(app, arguments);
  add_format(app, arguments, {Format::Text, Format::Json},
             "Write the report in this format. The default is text.");
  add_word(app, "--output,-o", "FILE", assign_to(arguments.new_test),
           "Write the new litmus test, or the patch of a program, to this file.");
  add_settings(app, arguments, "the whole search");
}

void declare_contrast(CLI::App& app, Arguments& arguments) {
  add_operand(app, "FIRST", arguments.models,
              fmt::format("A .cat file or a built-in model: {}. It may have a variant, as in "
                          "vulkan:variant=nochains.",
                          builtin_models()));
  add_operand(app, "SECOND", arguments.models, "The other model.");
  add_count(app, "--events", arguments.events, 1, 8,
            "Search in both directions among the tests of up to N events, from 1 to 8. By default the search "
            "ends at the first difference or at 6 events, and with --all at 4.");
  app.add_flag("--all", arguments.all_tests, "List every minimal test, up to symmetry.");
  add_include_folders(app, arguments, "the files that a model includes");
  add_time_and_memory(app, arguments.options, "the whole search");
  add_report(app, arguments, {Format::Text, Format::Json, Format::Html, Format::Litmus},
             "A folder, such as suite/, gets a file for each test.");
}

void declare_refines(CLI::App& app, Arguments& arguments) {
  add_operand(app, "BEFORE", arguments.paths, "The original litmus test.");
  add_operand(app, "AFTER", arguments.paths, "The litmus test with the change.");
  add_list(app, "--models,--model,-m", "MODEL[,MODEL]", append_to(arguments.models),
           fmt::format(
               "Use one model for both tests, or one for each. A model is a .cat file or built in: {}. The "
               "default is that of each test's language.",
               builtin_models()))
      ->delimiter(',');
  add_count(
      app, "--context", arguments.context, 0, 4,
      "Also run both tests beside any other threads that make up to N accesses, from 0 to 4. The default "
      "is 0.");
  add_report(app, arguments, {Format::Text, Format::Json, Format::Html});
  add_model_reading(app, arguments);
  add_include_folders(app, arguments, "the files that a model includes");
  add_defines(app, arguments, "Override a #define of the tests.");
  add_hardware(app, arguments.options);
  add_search(app, arguments, "the whole search");
}

void declare_translate(CLI::App& app, Arguments& arguments) {
  add_operand(app, "FILE", arguments.paths, "A litmus test, or - for standard input.");
  std::vector<std::string> names;
  names.reserve(translation_targets.size());
  for (const TranslationTarget& target : translation_targets) names.emplace_back(target.name);
  add_target(app, arguments, "--to", names, "Write the test in this language.")->required();
  add_defines(app, arguments, "Override a #define of the test.");
  add_word(app, "--output,-o", "FILE", assign_to(arguments.output), "Write the new test to this file.");
}

void declare_models(CLI::App& app, Arguments& arguments) {
  add_word(app, "name", "[MODEL]", append_to(arguments.models),
           fmt::format("The built-in model to print: {}.", builtin_models()));
}

}  // namespace fenceline::command
