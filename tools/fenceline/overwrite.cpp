#include "overwrite.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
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

void refuse_patch_over_source(const Arguments& arguments, const std::vector<Change>& changes) {
  const std::string& output = arguments.new_test;
  const std::optional<FileId> target = output == "-" ? std::nullopt : regular_file(output, STDOUT_FILENO);
  if (!target) return;
  std::vector<std::filesystem::path> sources = arguments.parse_options.with;
  sources.emplace_back(arguments.paths.front());
  for (const Change& change : changes) sources.emplace_back(change.file);
  const auto is_target = [&](const std::filesystem::path& source) {
    return regular_file(source.string(), STDIN_FILENO) == target;
  };
  // Only the compiler knows all that is included, so any other file goes by its name.
  constexpr std::array extensions = {".c",   ".cc",  ".cpp", ".cxx", ".h",   ".hh", ".hpp",
                                     ".hxx", ".inc", ".inl", ".ipp", ".tcc", ".rs"};
  if (std::ranges::any_of(sources, is_target) ||
      std::ranges::count(extensions, std::filesystem::canonical(output).extension().string()) > 0)
    throw WouldOverwrite(
        "the patch would overwrite a source file: write it to another file, and use git apply", {output});
}

}  // namespace fenceline::command
