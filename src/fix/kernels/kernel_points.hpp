#pragma once

#include <deque>

#include "fix/edit_point.hpp"
#include "fix/kernels/choices.hpp"
#include "fix/kernels/statements.hpp"
#include "fix/kernels/typed_sites.hpp"
#include "fix/patch/patcher.hpp"

namespace fenceline::fixes {

/// An edit point of a CUDA program or a shader.
struct KernelPoint {
  struct Place {
    /// A test that has only a text and sites, which is all that the writers need.
    const Program* file;
    EditPoint::Place place;
  };
  /// That of `point`, and then those that can change only together with it.
  std::vector<Place> places;
  EditPoint point;
  /// Set for a new barrier, which goes after this. It has alternatives only while it is on offer.
  const KernelStatement* barrier_after = nullptr;

  [[nodiscard]] const Source& source() const { return *places.front().file->source; }
  [[nodiscard]] bool is_insertion() const { return std::holds_alternative<FenceSlot>(point.place); }
};

/// A strength for some of the points.
using KernelChanges = std::vector<std::pair<const KernelPoint*, Strength>>;
Patch patch_with(const KernelChanges& changes, NewLines new_lines);

/// All that can change in the user's files of a program.
class KernelPoints {
 public:
  KernelPoints(const Program& program, Direction direction, FixTarget target);
  // The points refer to members.
  KernelPoints(const KernelPoints&) = delete;
  KernelPoints& operator=(const KernelPoints&) = delete;

  /// Gives a new barrier the alternatives that its language has for such a place.
  void offer_barrier(KernelPoint& barrier, bool in_warp) const;

  std::vector<KernelPoint> all;
  /// The files and lines of atomic operations that no call in the text accounts for.
  std::vector<std::pair<std::string, int>> hidden;

 private:
  struct File {
    const CodeFile& code;
    const LinesOfFile& lines;
    Program text;
    std::vector<KernelStatement> statements;
  };

  void add(const File& file, EditPoint point);
  void add_operations(File& file, Direction direction);
  void note_hidden(const File& file);
  void add_declarations(File& file);
  void add_fences(const File& file);
  void add_barriers(const File& file);
  [[nodiscard]] bool is_referred_to(const std::string& type) const;
  [[nodiscard]] bool has_text(std::string_view text) const;

  const Program& program_;
  FixTarget target_;
  LoadedLines loaded_;
  CodeFiles code_files_;
  std::deque<File> files_;
  std::optional<KernelChoices> choices_;
};

}  // namespace fenceline::fixes
