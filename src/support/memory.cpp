#include "support/memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace fenceline {
namespace {

std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

std::size_t resident_bytes() {
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * page_bytes();
}

/// What the machine could still give to this process, with what it has given.
std::size_t obtainable_bytes() {
  std::ifstream table("/proc/meminfo");
  for (std::string word; table >> word;) {
    std::size_t kibibytes = 0;
    if (word == "MemAvailable:" && table >> kibibytes) return (kibibytes << 10) + resident_bytes();
  }
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
}

}  // namespace

bool holds_more_memory_than(std::size_t bytes) {
  if (resident_bytes() <= bytes) return false;
#ifdef __GLIBC__
  // The allocator keeps what an earlier check has freed.
  malloc_trim(0);
#endif
  return resident_bytes() > bytes;
}

std::optional<std::size_t> control_group_limit(const std::filesystem::path& root) {
  std::optional<std::size_t> tightest;
  std::ifstream groups(root / "proc/self/cgroup");
  // A line is "NUMBER:CONTROLLERS:PATH". Version 2 names no controllers.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && controllers != "memory") continue;
    std::filesystem::path folder = root / "sys/fs/cgroup";
    // The first part of the path is "/", which stands for the top of the hierarchy.
    for (const std::filesystem::path& part : std::filesystem::path(path)) {
      folder /= part == "/" ? std::filesystem::path(controllers) : part;
      std::ifstream file(folder / (controllers.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (std::size_t limit = 0; file >> limit) tightest = std::min(limit, tightest.value_or(SIZE_MAX));
    }
  }
  return tightest;
}

std::size_t default_memory_limit() {
  return std::min(obtainable_bytes(), control_group_limit("/").value_or(SIZE_MAX)) / 4 * 3;
}

}  // namespace fenceline
