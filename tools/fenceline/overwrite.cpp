#include "overwrite.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <optional>
#include <utility>

namespace fenceline::command {
namespace {

/// A device and an inode, which all the names of a file share.
using FileId = std::pair<dev_t, ino_t>;

/// "-" stands for `standard_stream`. Only a regular file has contents to lose.
std::optional<FileId> regular_file(const std::string& path, int standard_stream) {
  struct stat file {};
  const int failure = path == "-" ? fstat(standard_stream, &file) : stat(path.c_str(), &file);
  if (failure != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
  return FileId{file.st_dev, file.st_ino};
}

void refuse_output(const std::string& output, const std::vector<std::string>& tests, ModelCache& models) {
  const std::optional<FileId> target = regular_file(output, STDOUT_FILENO);
  if (!target) return;
  const auto refuse = [&](const std::string& input, std::string_view role) {
    if (regular_file(input, STDIN_FILENO) != target) return;
    throw WouldOverwrite(fmt::format("the output would overwrite {} {}: write it to another file", role,
                                     input == "-" ? "on standard input" : fmt::format("'{}'", input)),
                         {output == "-" ? "" : output});
  };
  for (const std::string& test : tests) refuse(test, "the test");
  for (const std::filesystem::path& file : models.files()) refuse(file.string(), "the model");
}

}  // namespace

void refuse_overwriting(const Arguments& arguments, const Inputs& inputs, ModelCache& models) {
  refuse_output(arguments.output.empty() ? "-" : arguments.output, inputs.of_all_shards(), models);
  if (!arguments.new_test.empty()) refuse_output(arguments.new_test, {}, models);
}

}  // namespace fenceline::command
