#pragma once

#include <set>

#include "compile/commands.hpp"
#include "ir/reader.hpp"

namespace fenceline::compile {

/// The sources in `src/runtime`, which the user's Clang compiles. Their bitcode is kept in the user's cache.
/// All of the C is one part, which every program has. Each C++ file is a part, and a program has it only if
/// it lacks a symbol that starts as one of the file's `// defines:` lines says. The folder `cuda` is one more
/// part.
class Runtime {
 public:
  /// Writes the headers, and starts on the C part.
  Runtime(const Compiler& clang, Scratch& scratch);

  [[nodiscard]] const fs::path& folder() const { return folder_; }

  /// Starts on the C++ parts that may define some of these, unless it has before.
  void request(const Words& symbols);
  /// Starts on CUDA's runtime API, for the toolkit that has these headers.
  void request_cuda(const fs::path& headers);
  /// Waits for the parts that it has started on.
  std::vector<ir::Unit> take();

 private:
  struct Part {
    std::string name;
    fs::path entry;
    std::string bitcode;
    std::optional<Compilation> compilation;
  };

  void start(const std::string& name, const Words& flags, std::size_t key);
  void write_sources() const;

  const Compiler& clang_;
  Scratch& scratch_;
  fs::path folder_;
  /// Of all that the bitcode depends on.
  std::size_t key_ = 0;
  bool has_written_sources_ = false;
  std::set<std::string> started_;
  std::vector<Part> parts_;
};

}  // namespace fenceline::compile
