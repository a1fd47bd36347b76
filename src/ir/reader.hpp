#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "machine/image.hpp"

/// LLVM IR to an `Image`.
namespace fenceline::ir {

/// Where the debug information of the runtime says that its files are.
inline constexpr std::string_view runtime_folder = "/fenceline/runtime";

/// A module, as bitcode or as text.
struct Unit {
  /// For errors.
  std::string file;
  std::string content;
  enum class Origin {
    /// A compiler has just made it of the user's source.
    Compiled,
    /// The user has given it as it is, so it may be invalid.
    Given,
    Runtime,
  };
  Origin origin = Origin::Compiled;
};

struct Request {
  /// The first is that of the file that is checked.
  std::vector<Unit> units;
  /// Gives further units that may define some of these symbols, which the program needs and lacks.
  std::function<std::vector<Unit>(const std::vector<std::string>& symbols)> supply;
  /// Besides the usual ones.
  std::vector<std::string> system_folders;
  /// Those whose files belong to the language, as CUDA's headers do.
  std::vector<std::string> standard_folders;
  /// If it is false, landing pads are left out.
  bool can_unwind = true;
};

/// Loads libLLVM ahead of its use, which takes about as long as compiling a small file. Throws `Error`.
void open_library(const std::filesystem::path& library);

/// Throws `Error` unless that libLLVM can read the unit, and finds it valid.
void verify(const std::filesystem::path& library, const Unit& unit);

/// Links the units, and translates what the runtime's entry points can reach. Units that are `Given` must
/// have been verified. Throws `Error`.
machine::Image read(const std::filesystem::path& library, const Request& request);

}  // namespace fenceline::ir
