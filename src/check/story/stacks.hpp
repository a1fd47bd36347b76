#pragma once

#include <fenceline/frame.hpp>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/code_names.hpp"
#include "support/source.hpp"

/// Call stacks as a user reads them. An origin may be null, and then has no frames.
namespace fenceline::checks::story {

/// The innermost frames, as far as they are in the standard library or the runtime.
std::span<const Frame> library_frames(const Origin* origin);
/// All the frames that are in neither.
std::vector<Frame> own_frames(const Origin* origin);

/// "queue.hpp:41".
std::string short_place(const Frame& frame);

/// Nothing if it cannot be read: debug information can name anything, such as a pipe, or a file that is gone.
std::optional<Source> read_if_text(const std::string& file);

/// Reads the lines that frames point to, each file once.
class SourceLines {
 public:
  /// Without its indent. Empty if there is no such line.
  std::string text(const Frame& frame);

 private:
  std::map<std::string, std::optional<Source>> files_;
};

}  // namespace fenceline::checks::story
