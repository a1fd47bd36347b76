#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace fenceline {

/// Whether the process has more than `bytes` in physical memory, not counting what it can give back at once.
bool holds_more_memory_than(std::size_t bytes);

/// Three quarters of what the process can have before the system kills it.
std::size_t default_memory_limit();

/// The tightest limit on memory of the process's control groups and their ancestors, as the files of Linux
/// under `root` give it.
std::optional<std::size_t> control_group_limit(const std::filesystem::path& root);

}  // namespace fenceline
