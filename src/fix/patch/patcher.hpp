#pragma once

#include <fenceline/fix.hpp>

#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "fix/edit_point.hpp"
#include "fix/patch/operations.hpp"

namespace fenceline::fixes {

/// The edit points of a real program. It makes a candidate both ways: as loaded code, which needs no
/// compiler, and as a patch to the files.
class Patcher {
 public:
  Patcher(const Program& program, Direction direction);
  // The edit points refer to members.
  Patcher(const Patcher&) = delete;
  Patcher& operator=(const Patcher&) = delete;

  /// File by file.
  [[nodiscard]] const std::vector<EditPoint>& points() const { return points_; }
  /// "queue.hpp:41", for each of the user's atomic operations whose order cannot be changed where it is
  /// typed.
  [[nodiscard]] const std::vector<std::string>& fixed_places() const { return fixed_places_; }

  [[nodiscard]] Program version_with(const Candidate& candidate) const;
  /// The program, but with an assertion that fails in place of a point's operation.
  [[nodiscard]] Program version_that_fails_at(std::size_t point) const;

  struct Patch {
    std::string diff;
    std::vector<Change> changes;
    /// The new text of each file that changes.
    std::map<std::filesystem::path, std::string> texts;
    /// Those of them that are system headers.
    std::vector<std::string> system_headers;
  };
  [[nodiscard]] Patch write(const Candidate& candidate) const;

 private:
  /// A source file, as a test that has only a text and sites, which is all that the writers need.
  struct File {
    Program text;
    bool is_system_header = false;
    /// Its part of `points_`.
    std::size_t first_point = 0;
    std::size_t end_point = 0;
  };

  void add_file(std::span<const LoadedOperation> operations, Direction direction);
  [[nodiscard]] Program with_image(machine::Image image) const;

  const Program& program_;
  CodeFiles code_files_;
  std::vector<LoadedOperation> operations_;
  std::deque<File> files_;
  std::vector<EditPoint> points_;
  /// For each point, the operation that it changes, or puts a fence next to.
  std::vector<const LoadedOperation*> targets_;
  std::vector<std::string> fixed_places_;
};

}  // namespace fenceline::fixes
