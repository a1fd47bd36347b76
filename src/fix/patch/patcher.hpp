#pragma once

#include <fenceline/fix.hpp>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compile/compile.hpp"
#include "fix/writer.hpp"
#include "machine/image.hpp"

namespace fenceline::fixes {

struct Patch {
  std::string diff;
  std::vector<Change> changes;
  /// The new text of each file that changes.
  compile::Replacements texts;
  /// Those of them that are system headers.
  std::vector<std::string> system_headers;

  /// `file` is a test that has only a text and sites. False if the candidate leaves it as it is.
  bool add(const Program& file, const std::vector<EditPoint>& points, const Candidate& candidate,
           NewLines new_lines = NewLines::Allowed);
};

/// The edit points of a real program. It makes a candidate both ways: as a program to check, with as little
/// compiling as it can, and as a patch to the files.
class Patcher {
 public:
  Patcher() = default;
  virtual ~Patcher() = default;
  // The edit points refer to members.
  Patcher(const Patcher&) = delete;
  Patcher& operator=(const Patcher&) = delete;

  [[nodiscard]] const std::vector<EditPoint>& points() const { return points_; }
  /// "queue.hpp:41", for each of the user's atomic operations whose order cannot be changed where it is
  /// typed.
  [[nodiscard]] const std::vector<std::string>& fixed_places() const { return fixed_places_; }

  /// Its code is on the lines that it has in the files. Throws `Interrupted` if it does not compile.
  [[nodiscard]] virtual Program version_with(const Candidate& candidate) = 0;
  /// The program, but with an assertion that fails in place of a point's operation.
  [[nodiscard]] virtual Program version_that_fails_at(std::size_t point) const = 0;
  [[nodiscard]] virtual Patch write(const Candidate& candidate) const = 0;

  // If one of these returns true, it has changed the points, and earlier candidates mean nothing.

  /// Adds the places for a new barrier, the first time that it is called.
  virtual bool offer_barriers() { return false; }
  /// Gives up the new barrier at which threads are stuck, or fail to meet, if the finding names one.
  virtual bool withdraw_barrier(const Finding& /*finding*/) { return false; }

 protected:
  void add_fixed_place(const std::string& file, int line);

  std::vector<EditPoint> points_;

 private:
  std::vector<std::string> fixed_places_;
};

/// For a program in C, C++ or Rust; and for one from a `.cu` or `.comp` file.
std::unique_ptr<Patcher> order_patcher(const Program& program, Direction direction);
std::unique_ptr<Patcher> kernel_patcher(const Program& program, Direction direction, FixTarget target);

/// A compiler's message up to the end of the first line that tells of an error.
std::string first_error(const std::string& message);

/// Puts a failed assertion in place of each of the instructions.
void make_fail(machine::Image& image, std::span<const std::size_t> instructions);

}  // namespace fenceline::fixes
