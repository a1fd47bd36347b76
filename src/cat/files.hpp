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

  explicit Files(ModelOptions options) : options_(std::move(options)) {}

  const Parsed& add(std::shared_ptr<const Source> source, Origin origin);
  /// These give null if there is no such file.
  const Parsed* builtin(const std::string& name);
  const Parsed* included(const std::string& name, const Source& includer);

  /// The bell file of the model `root`, or null if it has none.
  const Parsed* bell_of(const Parsed& root);

  /// The declarations in the files that have been read so far.
  [[nodiscard]] const Declarations& declarations() const { return declarations_; }
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;

 private:
  const Parsed* search(const std::string& name, const Source& includer);
  const Parsed* read(const std::filesystem::path& path);

  ModelOptions options_;
  Declarations declarations_;
  std::deque<Parsed> parsed_;
  std::map<const Source*, Origin> origins_;
  std::map<std::string, const Parsed*> builtin_;
  std::map<std::filesystem::path, const Parsed*> on_disk_;
  /// Once found, a file is not looked for again: a model outlives the files that it came from.
  std::map<std::pair<const Source*, std::string>, const Parsed*> includes_;
  std::optional<const Parsed*> bell_;
};

}  // namespace fenceline::cat
