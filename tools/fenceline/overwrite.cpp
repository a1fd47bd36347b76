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

/// Whether `output` is a file that a compiler may read for this run. Only the compiler knows all that is
/// included, so a file that is not among `known` goes by its name.
bool is_source(const std::string& output, const ParseOptions& options,
               std::vector<std::filesystem::path> known) {
  const std::optional<FileId> target = output == "-" ? std::nullopt : regular_file(output, STDOUT_FILENO);
  if (!target) return false;
  known.insert(known.end(), options.with.begin(), options.with.end());
  if (!options.build_folder.empty()) known.push_back(options.build_folder / "compile_commands.json");
  const auto is_target = [&](const std::filesystem::path& source) {
    return regular_file(source.string(), STDIN_FILENO) == target;
  };
  constexpr std::array extensions = {".c",   ".cc",  ".cpp", ".cxx", ".h",  ".hh",  ".hpp",  ".hxx", ".inc",
                                     ".inl", ".ipp", ".tcc", ".rs",  ".cu", ".cuh", ".comp", ".glsl"};
  std::error_code unresolved;
  return std::ranges::any_of(known, is_target) ||
         std::ranges::count(extensions, std::filesystem::canonical(output, unresolved).extension().string()) >
             0;
}

}  // namespace

void refuse_overwriting(const Arguments& arguments, const Inputs& inputs, ModelCache& models) {
  refuse_output(arguments.output.empty() ? "-" : arguments.output, inputs.of_all_shards(), models);
  if (is_source(arguments.output, arguments.parse_options, {}))
    throw WouldOverwrite("the output would overwrite a source file: write it to another file",
                         {arguments.output});
  if (!arguments.new_test.empty()) refuse_output(arguments.new_test, {}, models);
}

void refuse_patch_over_source(const Arguments& arguments, const std::vector<Change>& changes) {
  std::vector<std::filesystem::path> sources = {arguments.paths.front()};
  for (const Change& change : changes) sources.emplace_back(change.file);
  if (is_source(arguments.new_test, arguments.parse_options, std::move(sources)))
    throw WouldOverwrite(
        "the patch would overwrite a source file: write it to another file, and use git apply",
        {arguments.new_test});
}

}  // namespace fenceline::command
