#include "compile/system.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <fenceline/error.hpp>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>

#include "support/memory.hpp"
#include "support/process.hpp"

namespace fenceline::compile {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// A device may have no end.
constexpr std::size_t largest_file = 1U << 30U;

Error file_error(std::string_view action, const fs::path& file) {
  return Error(fmt::format("cannot {} the file: {}", action, std::generic_category().message(errno)),
               {file.string()});
}

File open_file(const fs::path& path, bool writes) {
  File file(std::fopen(path.c_str(), writes ? "wbe" : "rbe"), std::fclose);
  if (!file) throw file_error(writes ? "write" : "read", path);
  return file;
}

/// The temporary folders that exist. A process that is interrupted, or is out of time, may end with
/// `quick_exit` while a thread still waits for a compiler.
class Leftovers {
 public:
  static Leftovers& all() {
    static Leftovers leftovers;
    return leftovers;
  }

  void add(const fs::path& folder) {
    const std::scoped_lock lock(mutex_);
    folders_.insert(folder);
  }

  void remove(const fs::path& folder) {
    const std::scoped_lock lock(mutex_);
    std::error_code ignored;
    fs::remove_all(folder, ignored);
    folders_.erase(folder);
  }

 private:
  Leftovers() {
    std::at_quick_exit([] {
      // It stays locked, so that no other folder is made.
      all().mutex_.lock();
      std::error_code ignored;
      for (const fs::path& folder : all().folders_) fs::remove_all(folder, ignored);
    });
  }

  std::mutex mutex_;
  std::set<fs::path> folders_;
};

}  // namespace

std::optional<std::string> setting(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

std::string read_file(const fs::path& file) {
  const File opened = open_file(file, false);
  std::string content;
  std::array<char, 1U << 16U> block;
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), opened.get())) {
    if (content.size() >= largest_file)
      throw Error("the file is larger than the limit of 1 GiB", {file.string()});
    content.append(block.data(), size);
  }
  if (std::ferror(opened.get()) != 0) throw file_error("read", file);
  return content;
}

void write_file(const fs::path& file, std::string_view content) {
  std::error_code reported_below;
  fs::create_directories(file.parent_path(), reported_below);
  const File opened = open_file(file, true);
  if (std::fwrite(content.data(), 1, content.size(), opened.get()) != content.size() ||
      std::fflush(opened.get()) != 0)
    throw file_error("write", file);
}

std::string as_argument(const fs::path& path) {
  const std::string text = path.string();
  return text.starts_with('-') || text.starts_with('@') ? "./" + text : text;
}

Scratch::Scratch() {
  const fs::path parent = setting("TMPDIR").value_or("/tmp");
  std::error_code reported_below;
  std::string name = (fs::absolute(parent, reported_below) / "fenceline-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) {
    throw Error(fmt::format("cannot make a temporary folder in {}: {}", parent.string(),
                            std::generic_category().message(errno)));
  }
  path_ = name;
  Leftovers::all().add(path_);
}

Scratch::~Scratch() { Leftovers::all().remove(path_); }

struct Job::Child {
  process::child process;
};

Job::Job(const fs::path& program, const Words& arguments, Scratch& scratch) : log_(scratch.fresh(".log")) {
  const rlimit memory{default_memory_limit(), default_memory_limit()};
  const auto prepare = [&memory](auto& /*executor*/) {
    // Some sources keep a compiler busy for ever. It must neither outlive us, nor take all memory.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_DATA, &memory);
    // It must not inherit the signals that the caller blocks.
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
  };
  const File nothing = open_file("/dev/null", false);
  const File log = open_file(log_, true);
  try {
    child_ = std::make_unique<Child>(
        Child{process::child(process::exe = program.string(), process::args = arguments,
                             process::std_in = nothing.get(), process::std_out = log.get(),
                             process::std_err = log.get(), process::extend::on_exec_setup = prepare)});
  } catch (const process::process_error& error) {
    throw Error(fmt::format("cannot run '{}': {}", program.string(), error.code().message()));
  }
}

Job::~Job() = default;
Job::Job(Job&&) noexcept = default;

Job::Outcome Job::wait() {
  // If our process ignores SIGCHLD, the system keeps no status. A compiler that has failed leaves no result.
  std::error_code no_status;
  child_->process.wait(no_status);
  const int status = child_->process.native_exit_code();
  child_->process.detach();
  Outcome outcome{no_status || status == 0, read_file(log_)};
  outcome.output.erase(outcome.output.find_last_not_of('\n') + 1);
  if (!no_status && WIFSIGNALED(status))
    outcome.output +=
        fmt::format("{}it was ended by signal {}", outcome.output.empty() ? "" : "\n", WTERMSIG(status));
  return outcome;
}

}  // namespace fenceline::compile
