#include "compile/mirror.hpp"

namespace fenceline::compile {

// Each link on the way to the file is turned into a folder of links.
void Mirror::replace(const fs::path& file, std::string_view text) {
  if (root_.empty()) root_ = scratch_.fresh("").string();
  const fs::path real = fs::weakly_canonical(fs::absolute(file));
  fs::path folder;
  for (const fs::path& part : real.parent_path()) {
    folder /= part;
    const fs::path copy = root_ + folder.string();
    if (fs::is_symlink(copy)) fs::remove(copy);
    if (!fs::create_directory(copy)) continue;
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable))
      fs::create_symlink(entry.path(), copy / entry.path().filename());
  }
  fs::remove(root_ + real.string());
  write_file(root_ + real.string(), text);
}

std::string Mirror::argument_for(const fs::path& path) const {
  return root_.empty() ? as_argument(path) : root_ + fs::weakly_canonical(fs::absolute(path)).string();
}

}  // namespace fenceline::compile
