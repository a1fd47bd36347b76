#include <fenceline/contrast.hpp>

#include <fmt/format.h>

#include <filesystem>

#include "commands.hpp"
#include "overwrite.hpp"
#include "session.hpp"

namespace fenceline::command {
namespace {

namespace fs = std::filesystem;

void save(const std::string& path, const std::string& text, Watchdog& watchdog) {
  Output output(path, &watchdog);
  output.write(text);
  output.commit();
}

/// The tests get names that no file of the folder has.
void save_suite(const fs::path& folder, const Contrast& contrast, Watchdog& watchdog) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error("cannot make the folder: " + error.message(), {folder.string()});
  for (const Contrast::Difference& difference : contrast.differences) {
    if (const fs::path path = folder / difference.test.file(); fs::exists(path))
      throw Error("this file is in the way: write the suite to an empty folder", {path.string()});
  }
  for (const Contrast::Difference& difference : contrast.differences)
    save((folder / difference.test.file()).string(), difference.test.text(), watchdog);
}

}  // namespace

void run_contrast(const Arguments& arguments) {
  Watchdog watchdog(arguments.options.timeout);
  ModelCache models(arguments);
  const bool is_suite = arguments.output.ends_with('/') || fs::is_directory(arguments.output);
  const bool saves_tests = is_suite || arguments.format == Format::Litmus;
  if (arguments.all_tests && saves_tests && !is_suite)
    throw Error("--all gives many tests: name a folder, as in --output suite/");
  refuse_overwriting(arguments, Inputs(arguments), models);
  Output report(is_suite || (saves_tests && !arguments.output.empty()) ? "" : arguments.output, &watchdog);
  Options limits = arguments.options;
  limits.cancel = watchdog.source().get_token();
  limits.started = watchdog.launch();
  const std::vector<std::string>& names = arguments.models;
  const Contrast found = contrast(models.get(names.at(0)), models.get(names.at(1)),
                                  {arguments.events, arguments.all_tests, {names[0], names[1]}}, limits);
  {
    const Watchdog::Pause pause(watchdog);
    if (is_suite) save_suite(arguments.output, found, watchdog);
    if (!is_suite && saves_tests && !found.differences.empty())
      save(arguments.output, found.differences.front().test.text(), watchdog);
    if (!saves_tests || !arguments.output.empty())
      report.write(arguments.format == Format::Json   ? to_json(found)
                   : arguments.format == Format::Html ? to_html(found, drawing_limits(limits))
                                                      : to_text(found));
    report.commit();
  }
  const Status status = !found.differences.empty() ? Status::Violation
                        : found.cut_short          ? Status::Unknown
                                                   : Status::Fine;
  watchdog.exit(watchdog.status() != 0 ? watchdog.status() : exit_code(status));
}

}  // namespace fenceline::command
