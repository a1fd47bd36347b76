#include "inputs.hpp"

#include <fenceline/error.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdio>
#include <filesystem>

namespace fenceline::command {
namespace {

namespace fs = std::filesystem;

bool is_test(const fs::path& path) {
  std::string extension = path.extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension == ".litmus" || extension == ".test";
}

/// Skips hidden files and folders, such as `.git` and editors' lock files. Links to folders are not followed,
/// since they may form a cycle.
void walk(const fs::path& folder, std::vector<Input>& found) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.')) continue;
    std::error_code unreadable;
    if (!entry->is_directory(unreadable)) {
      if (is_test(entry->path())) found.push_back({entry->path().string()});
    } else if (!entry->is_symlink(unreadable)) {
      walk(entry->path(), found);
    }
  }
  if (error) found.push_back({folder.string(), "cannot read the folder: " + error.message()});
}

std::vector<Input> expand(const std::string& path) {
  std::error_code unreadable;
  if (path == "-" || !fs::is_directory(path, unreadable)) return {{path}};
  std::vector<Input> found;
  walk(path, found);
  if (found.empty()) return {{path, "the folder has no tests: no .litmus or .test file is in it"}};
  std::ranges::sort(found, {}, &Input::path);
  return found;
}

std::string read_standard_input() {
  // Well past the size that the parser accepts, so that an endless stream is refused with that limit.
  constexpr std::size_t enough = 16U << 20U;
  std::string text;
  std::array<char, 8192> block{};
  while (text.size() < enough && std::feof(stdin) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), stdin));
    if (std::ferror(stdin) != 0) throw Error("cannot read standard input");
  }
  return text;
}

}  // namespace

Inputs::Inputs(const Arguments& arguments) : options_(arguments.parse_options) {
  options_.file = "-";
  for (const std::string& path : arguments.paths) {
    for (Input& input : expand(path)) {
      const bool is_ours = all_paths_.size() % arguments.shard.count == arguments.shard.index - 1;
      all_paths_.push_back(input.path);
      if (is_ours) inputs_.push_back(std::move(input));
    }
  }
}

Test Inputs::load(std::size_t index) {
  const Input& input = inputs_[index];
  if (!input.problem.empty()) throw Error(input.problem, {input.path});
  if (input.path != "-") return Test::load(input.path, options_);
  const std::scoped_lock lock(standard_input_mutex_);
  if (!standard_input_) standard_input_ = read_standard_input();
  return Test::parse(*standard_input_, options_);
}

}  // namespace fenceline::command
