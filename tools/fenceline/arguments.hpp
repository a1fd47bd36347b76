#pragma once

#include <fenceline/explain.hpp>
#include <fenceline/model.hpp>
#include <fenceline/options.hpp>
#include <fenceline/test.hpp>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "formats.hpp"

namespace fenceline::command {

enum class Command { Print, Check, Compare, Contrast, Refines, Translate, Explain, Fix, Models };

/// A value of `translate --to`.
struct TranslationTarget {
  std::string_view name;
  Language language;
};

inline constexpr std::array<TranslationTarget, 6> translation_targets = {{{"ptx", Language::Ptx},
                                                                          {"vulkan", Language::Vulkan},
                                                                          {"x86", Language::X86},
                                                                          {"arm", Language::AArch64},
                                                                          {"riscv", Language::Riscv},
                                                                          {"power", Language::Power}}};

/// The command line, checked.
struct Arguments {
  Command command = Command::Print;
  /// What `Command::Print` prints: the help or the version.
  std::string message;

  std::vector<std::string> paths;
  Part shard;
  /// Names or paths. Empty means the defaults.
  std::vector<std::string> models;
  ModelOptions model_options;
  ParseOptions parse_options;
  Options options;
  ExplainOptions explain;
  bool weaken = false;
  /// Of `fix`: the language that the changes must keep to. Of `translate`: the one to write.
  std::string target;
  // Of `compare`.
  bool only_differences = false;
  bool status_is_difference = false;
  bool portability = false;
  // Of `contrast`; and of `refines`.
  std::optional<int> events;
  bool all_tests = false;
  int context = 0;

  unsigned jobs = 0;
  Format format = Format::Text;
  /// Where the report goes, and where `fix` writes the new test.
  std::string output;
  std::string new_test;
};

/// Throws `Error` for bad usage.
Arguments parse_arguments(int count, const char* const* words);

/// The words that make `explain` or `fix` look at `path` as this command line does, quoted for the shell.
std::string repeat_arguments(const Arguments& arguments, const std::string& path);

}  // namespace fenceline::command
