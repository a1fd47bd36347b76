#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <fenceline/fenceline.hpp>

#include "compile/toolchain.hpp"

namespace fenceline::compile {

/// A folder of source files.
class Project {
 public:
  fs::path write(const std::string& name, std::string_view text) {
    write_file(path(name), text);
    return path(name);
  }
  [[nodiscard]] fs::path path(const std::string& name) const { return scratch.path() / name; }

  /// What a program prints. The test fails if the program does.
  std::string run(const fs::path& program, const Words& arguments) {
    const Job::Outcome outcome = Job(program, arguments, scratch).wait();
    EXPECT_TRUE(outcome.has_succeeded) << outcome.output;
    return outcome.output;
  }

  Scratch scratch;
};

/// The questions whose answer is not "no", and the words of their findings; or else the error.
inline std::string faults_of(const Test& test) {
  static const Model model = Model::builtin("cpp20");
  try {
    const Result result = check(test, model, {.ask = {"race", "assert_fails", "memory_error"}});
    std::string faults =
        result.has_unknown() ? fmt::format("unknown: {}\n", fmt::join(result.notes, "\n")) : "";
    for (const Finding& finding : result.findings)
      faults += fmt::format("{}: {}\n", finding.question, fmt::join(finding.lines, "\n"));
    return faults;
  } catch (const Error& error) {
    return error.what();
  }
}

inline std::string faults_of(const fs::path& file, const ParseOptions& options = {}) {
  try {
    return faults_of(Test::load(file, options));
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace fenceline::compile
