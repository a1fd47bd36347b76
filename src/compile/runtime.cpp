#include "compile/runtime.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <utility>

#include "compile/database.hpp"

namespace fenceline::compile {
namespace {

struct SourceFile {
  std::string_view name;
  std::string_view text;
};

constexpr SourceFile runtime_files[] = {
#include "runtime.inc"
};

/// Each of these includes all the C files of a folder.
constexpr const char* c_part = "c.c";
constexpr const char* cuda_part = "cuda.c";

std::string checksum_of(std::string_view content) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(content));
}

/// What changes when a file is replaced.
std::string identity_of(const fs::path& file) {
  struct stat status {};
  stat(file.c_str(), &status);
  return fmt::format("{} {} {} {}\n", file.string(), status.st_ino, status.st_size, status.st_ctime);
}

/// An entry ends in a checksum, since LLVM could crash on one that is damaged. Empty if there is no good one.
std::string read_entry(const fs::path& file) {
  std::error_code unreadable;
  if (!fs::is_regular_file(file, unreadable)) return {};
  try {
    std::string content = read_file(file);
    const std::size_t size = content.size() - std::min(content.size(), checksum_of("").size());
    const std::string checksum = content.substr(size);
    content.resize(size);
    return checksum == checksum_of(content) ? content : "";
  } catch (const Error&) {
    return {};
  }
}

void remove_old_entries(const fs::path& folder) {
  const auto limit = fs::file_time_type::clock::now() - std::chrono::days(30);
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code is_gone;
    if (entry->path().filename().string().starts_with("runtime-") && entry->last_write_time(is_gone) < limit)
      fs::remove(entry->path(), is_gone);
  }
}

/// Other processes see all of it or nothing. If the cache cannot be written, the next run is only slower.
void write_entry(const fs::path& file, const std::string& content, const Scratch& scratch) {
  if (file.empty()) return;
  const fs::path unfinished = fmt::format("{}.{}", file.string(), scratch.path().filename().string());
  std::error_code ignored;
  try {
    write_file(unfinished, content + checksum_of(content));
    fs::rename(unfinished, file, ignored);
  } catch (const Error&) {
    fs::remove(unfinished, ignored);
  }
  remove_old_entries(file.parent_path());
}

bool defines_any(std::string_view text, const Words& symbols) {
  constexpr std::string_view mark = "// defines:";
  for (std::size_t at = text.find(mark); at != std::string_view::npos; at = text.find(mark, at)) {
    at += mark.size();
    for (const std::string& prefix : split_command(text.substr(at, text.find('\n', at) - at))) {
      if (std::ranges::any_of(symbols, [&](const std::string& symbol) { return symbol.starts_with(prefix); }))
        return true;
    }
  }
  return false;
}

/// Only those are needed if every part is in the cache.
bool is_for_programs(const SourceFile& file) {
  return file.name.starts_with("include/") || file.name.find('/') == std::string_view::npos;
}
bool is_cpp_part(const SourceFile& file) {
  return file.name.starts_with("cxx/") && file.name.ends_with(".cpp");
}

fs::path cache_entry(const std::string& name, std::size_t key) {
  fs::path folder = setting("XDG_CACHE_HOME").value_or("");
  if (!folder.is_absolute()) folder = fs::path(setting("HOME").value_or("")) / ".cache";
  if (!folder.is_absolute()) return {};
  return folder / "fenceline" / fmt::format("runtime-{:016x}-{}.bc", key, fs::path(name).filename().string());
}

}  // namespace

Runtime::Runtime(const Compiler& clang, Scratch& scratch)
    : clang_(clang), scratch_(scratch), folder_(scratch.path() / "runtime") {
  // The flags are in this library, so a new version of it may compile the same text in another way.
  std::string all = FENCELINE_VERSION;
  for (const fs::path& file :
       {clang.program, clang.library, fs::path("/usr/include/c++"), fs::path("/usr/include/features.h")})
    all += identity_of(file);
  for (const SourceFile& file : runtime_files) {
    all.append(file.name).append(file.text);
    if (is_for_programs(file)) write_file(folder_ / file.name, file.text);
  }
  key_ = std::hash<std::string>()(all);
  start(c_part, {"-std=gnu11", "-fno-builtin", "-fexceptions", "-D_GNU_SOURCE"}, key_);
}

void Runtime::write_sources() const {
  std::map<fs::path, std::string> includes;
  for (const SourceFile& file : runtime_files) {
    if (!is_for_programs(file)) write_file(folder_ / file.name, file.text);
    if (file.name.ends_with(".c"))
      includes[fs::path(file.name).parent_path() += ".c"] += fmt::format("#include \"{}\"\n", file.name);
  }
  for (const auto& [part, text] : includes) write_file(folder_ / part, text);
}

void Runtime::start(const std::string& name, const Words& flags, std::size_t key) {
  if (!started_.insert(name).second) return;
  const fs::path entry = cache_entry(name, key);
  Part& part = parts_.emplace_back(Part{name, entry, read_entry(entry)});
  if (!part.bitcode.empty()) return;
  if (!std::exchange(has_written_sources_, true)) write_sources();
  Words all = flags;
  all.push_back("-I" + folder_.string());
  part.compilation.emplace(start_clang(clang_, folder_ / name, all, folder_, scratch_));
}

void Runtime::request(const Words& symbols) {
  for (const SourceFile& file : runtime_files) {
    if (is_cpp_part(file) && defines_any(file.text, symbols))
      start(std::string(file.name), {"-std=c++20", "-fsized-deallocation"}, key_);
  }
}

void Runtime::request_cuda(const fs::path& headers) {
  start(cuda_part, {"-std=gnu11", "-fno-builtin", "-fexceptions", "-isystem", headers.string()},
        key_ ^ std::hash<std::string>()(identity_of(headers / "cuda_runtime_api.h")));
}

std::vector<ir::Unit> Runtime::take() {
  std::vector<ir::Unit> units;
  for (Part& part : std::exchange(parts_, {})) {
    if (part.compilation) {
      part.bitcode = part.compilation->finish();
      write_entry(part.entry, part.bitcode, scratch_);
    }
    units.push_back({part.name, std::move(part.bitcode), ir::Unit::Origin::Runtime});
  }
  return units;
}

}  // namespace fenceline::compile
