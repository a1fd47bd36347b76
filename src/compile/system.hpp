#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Files and child processes. All of these throw `Error`.
namespace fenceline::compile {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// Of a variable of the environment that is set and not empty.
std::optional<std::string> setting(const char* name);

std::string read_file(const fs::path& file);
/// Makes its folder too.
void write_file(const fs::path& file, std::string_view content);

/// The same path, in a form that no compiler takes for an option.
std::string as_argument(const fs::path& path);

/// A temporary folder, which is removed with all that is in it.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] const fs::path& path() const { return path_; }
  /// A name that is not yet in use.
  fs::path fresh(std::string_view extension) {
    return path_ / (std::to_string(++names_) + std::string(extension));
  }

 private:
  fs::path path_;
  int names_ = 0;
};

/// A running program. It is killed if the thread that has started it does not wait for it.
class Job {
 public:
  Job(const fs::path& program, const Words& arguments, Scratch& scratch);
  ~Job();
  Job(Job&&) noexcept;

  struct Outcome {
    bool has_succeeded = false;
    /// Both its standard output and its standard error, without the last line's end.
    std::string output;
  };
  Outcome wait();

 private:
  struct Child;
  std::unique_ptr<Child> child_;
  fs::path log_;
};

}  // namespace fenceline::compile
