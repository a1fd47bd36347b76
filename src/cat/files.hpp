#pragma once

#include <deque>

#include "cat/model.hpp"
#include "cat/syntax.hpp"

namespace fenceline::cat {

/// A model and the files that it includes, each read and parsed once.
class Files {
 public:
  struct Parsed {
    std::shared_ptr<const Source> source;
    Origin origin;
    File file;
    /// Identifies the file: two paths to one file have the same identity.
    std::string identity;
  };

  explicit Files(const ModelOptions& options) : options_(options) {}

  const Parsed& add(std::shared_ptr<const Source> source, Origin origin);
  /// These give null if there is no such file.
  const Parsed* builtin(const std::string& name);
  const Parsed* included(const std::string& name, const Source& includer);

  /// The declarations in the files that have been read so far.
  [[nodiscard]] const Declarations& declarations() const { return declarations_; }
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;

 private:
  const ModelOptions& options_;
  Declarations declarations_;
  std::deque<Parsed> parsed_;
  std::map<const Source*, Origin> origins_;
  std::map<std::string, const Parsed*> builtin_;
  std::map<std::filesystem::path, const Parsed*> on_disk_;
};

}  // namespace fenceline::cat
