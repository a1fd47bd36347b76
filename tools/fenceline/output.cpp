#include "output.hpp"

#include <fenceline/error.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <tuple>
#include <utility>

#include "watchdog.hpp"

namespace fenceline::command {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// The number of the open file that a path such as /dev/stderr or /dev/fd/3 stands for.
std::optional<int> named_descriptor(std::string_view path) {
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (!path.starts_with(folder)) continue;
    int number = 0;
    const char* const end = path.data() + path.size();
    const auto [stop, error] = std::from_chars(path.data() + folder.size(), end, number);
    if (error == std::errc() && stop == end) return number;
  }
  return std::nullopt;
}

}  // namespace

Output::Output(std::string path, Watchdog* watchdog) : path_(std::move(path)), descriptor_(STDOUT_FILENO) {
  if (path_.empty() || path_ == "-") return;
  if (const std::optional<int> named = named_descriptor(path_)) {
    // Write to the file as the shell opened it. Opening it again would lose the mode of `>>`.
    descriptor_ = *named == STDOUT_FILENO ? STDOUT_FILENO : fcntl(*named, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (descriptor_ < 0) fail();
    return;
  }
  struct stat old {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    // A device or a pipe cannot be replaced.
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail();
    return;
  }
  if (exists && access(path_.c_str(), W_OK) != 0) fail();
  if (!exists && errno != ENOENT) fail();
  // A link stays, and the file that it leads to is written, even if that is not there yet.
  for (target_ = path_; std::filesystem::is_symlink(target_);)
    target_ = target_.parent_path() / std::filesystem::read_symlink(target_);
  open_temporary(watchdog);
  if (!exists) return;
  // Only root may give a file away, so this may fail.
  std::ignore = fchown(descriptor_, old.st_uid, old.st_gid);
  fchmod(descriptor_, old.st_mode & ACCESSPERMS);
}

void Output::open_temporary(Watchdog* watchdog) {
  // Beside the target, since a rename is atomic only within one file system.
  for (int attempt = 0;; ++attempt) {
    temporary_ = target_.parent_path() / fmt::format(".fenceline-{}-{}.tmp", getpid(), attempt);
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (descriptor_ >= 0) break;
    if (errno != EEXIST) fail();
  }
  if (watchdog != nullptr) watchdog->remove_at_exit(temporary_);
}

Output::~Output() {
  if (descriptor_ > STDERR_FILENO) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Output::write(std::string_view text) {
  while (!text.empty() && !closed_) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
      written_ = true;
    } else if (errno == EPIPE) {
      closed_ = true;
    } else if (errno != EINTR) {
      fail();
    }
  }
}

void Output::commit() {
  if (temporary_.empty()) return;
  if (close(std::exchange(descriptor_, -1)) != 0 || std::rename(temporary_.c_str(), target_.c_str()) != 0)
    fail();
  temporary_.clear();
}

bool Output::is_standard() const { return descriptor_ == STDOUT_FILENO; }

bool Output::wants_colour() const { return is_terminal(descriptor_) && environment("NO_COLOR").empty(); }

void Output::fail() const {
  throw Error("cannot write the output: " + std::generic_category().message(errno), {path_});
}

void complain(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

bool is_terminal(int descriptor) { return isatty(descriptor) != 0 && environment("TERM") != "dumb"; }

}  // namespace fenceline::command
