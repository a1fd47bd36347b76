#include "compile/toolchain.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <fenceline/error.hpp>

#include <algorithm>
#include <charconv>

namespace fenceline::compile {
namespace {

constexpr int oldest_llvm = 14;
constexpr int newest_llvm = 22;

std::optional<fs::path> find_program(const std::string& name) {
  const auto can_run = [](const fs::path& file) {
    std::error_code unreadable;
    return fs::is_regular_file(file, unreadable) && access(file.c_str(), X_OK) == 0;
  };
  if (name.find('/') != std::string::npos) return can_run(name) ? std::optional(name) : std::nullopt;
  const std::string folders = setting("PATH").value_or("/usr/bin:/bin");
  for (std::size_t at = 0; at < folders.size();) {
    const std::size_t end = std::min(folders.find(':', at), folders.size());
    const fs::path file = fs::path(folders.substr(at, end - at)) / name;
    if (end > at && can_run(file)) return file;
    at = end + 1;
  }
  return std::nullopt;
}

/// Those that can be read.
std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error))
    files.push_back(entry->path());
  return files;
}

/// The oldest that is new enough, in the first folder that has one.
std::optional<fs::path> find_library(const std::vector<fs::path>& folders, int least_version) {
  if (std::optional<std::string> chosen = setting("FENCELINE_LIBLLVM")) return chosen;
  // Some files of such a name are only scripts for the linker.
  constexpr std::uintmax_t least_size = 1U << 20U;
  for (const fs::path& folder : folders) {
    std::optional<fs::path> best;
    for (const fs::path& link : files_in(folder)) {
      const std::string name = link.filename().string();
      if (!name.starts_with("libLLVM.so") &&
          !(name.starts_with("libLLVM-") && name.find(".so") != std::string::npos))
        continue;
      std::error_code is_broken;
      const fs::path file = fs::canonical(link, is_broken);
      if (is_broken || fs::file_size(file, is_broken) < least_size || version_of(file) < least_version)
        continue;
      if (!best || version_of(file) < version_of(*best)) best = file;
    }
    if (best) return best;
  }
  return std::nullopt;
}

/// Where distributions keep the libraries that belong with `lib`, which is `/usr/lib` or
/// `/usr/lib/llvm-14/lib`.
std::vector<fs::path> folders_near(const fs::path& lib) {
  std::vector<fs::path> folders = {lib, lib.parent_path() / "lib64"};
  for (const fs::path& shared : {lib, lib.parent_path().parent_path()})
    folders.insert(folders.end(), {shared / "x86_64-linux-gnu", shared / "aarch64-linux-gnu"});
  return folders;
}

/// The last line that a program prints.
fs::path ask(const fs::path& program, const Words& question, Scratch& scratch) {
  const Job::Outcome outcome = Job(program, question, scratch).wait();
  if (!outcome.has_succeeded)
    throw Error(fmt::format("'{}' does not work: {}", program.string(), outcome.output));
  return outcome.output.substr(outcome.output.rfind('\n') + 1);
}

Compiler with_library(const fs::path& program, const std::optional<fs::path>& library) {
  if (library) return {program, *library};
  throw Error(
      fmt::format("cannot find the libLLVM of '{}': install the package llvm, or set FENCELINE_LIBLLVM",
                  program.string()));
}

}  // namespace

fs::path find_tool(const char* variable, const Words& names, std::string_view package) {
  if (const std::optional<std::string> chosen = setting(variable)) {
    if (const std::optional<fs::path> program = find_program(*chosen)) return *program;
    throw Error(fmt::format("cannot run '{}', which {} names", *chosen, variable));
  }
  for (const std::string& name : names) {
    if (const std::optional<fs::path> program = find_program(name)) return *program;
  }
  throw Error(
      fmt::format("cannot find '{}': install the package {}, or set {}", names.front(), package, variable));
}

int version_of(const fs::path& library) {
  const std::string name = library.filename().string();
  int version = 0;
  std::from_chars(name.data() + std::min(name.find_first_of("0123456789"), name.size()),
                  name.data() + name.size(), version);
  return version;
}

Compiler find_clang(Scratch& scratch) {
  Words names = {"clang"};
  for (int version = newest_llvm; version >= oldest_llvm; --version)
    names.push_back(fmt::format("clang-{}", version));
  const fs::path program = find_tool("FENCELINE_CLANG", names, "clang");
  // Its own headers are in `lib/clang/VERSION`. Asking it takes as long as compiling a small file, so that is
  // only for a wrapper such as ccache.
  std::error_code unreadable;
  const fs::path real = fs::canonical(program, unreadable);
  std::vector<fs::path> homes;
  if (real.filename().string().starts_with("clang"))
    homes = files_in(real.parent_path().parent_path() / "lib/clang");
  const auto differs = [&](const fs::path& home) { return version_of(home) != version_of(homes.front()); };
  if (homes.empty() || std::ranges::any_of(homes, differs))
    homes = {ask(program, {"-print-resource-dir"}, scratch)};
  return with_library(program, find_library(folders_near(homes.front().parent_path().parent_path()),
                                            version_of(homes.front())));
}

Compiler find_rustc(Scratch& scratch) {
  // rustup's folder is often on the PATH of a login shell only.
  const fs::path cargo = setting("CARGO_HOME").value_or(setting("HOME").value_or("") + "/.cargo");
  const fs::path program = find_tool("FENCELINE_RUSTC", {"rustc", cargo / "bin/rustc"}, "rustc");
  const fs::path root = ask(program, {"--print", "sysroot"}, scratch);
  // rustup ships its own. A distribution's rustc uses one of the distribution's.
  std::optional<fs::path> library = find_library({root / "lib"}, 0);
  if (!library || root == "/usr")
    library = find_library(folders_near(root / "lib"), version_of(ask(program, {"-vV"}, scratch)));
  return with_library(program, library);
}

}  // namespace fenceline::compile
