#include "cat/files.hpp"

namespace fenceline::cat {

namespace fs = std::filesystem;

const Files::Parsed& Files::add(std::shared_ptr<const Source> source, Origin origin) {
  std::error_code ignored;
  std::string identity = origin == Origin::Disk
                             ? fs::weakly_canonical(fs::absolute(source->name()), ignored).string()
                             : source->name();
  File file = parse_file(*source, declarations_);
  origins_[source.get()] = origin;
  return parsed_.emplace_back(Parsed{std::move(source), origin, std::move(file), std::move(identity)});
}

const Files::Parsed* Files::builtin(const std::string& name) {
  const auto text = library_file(name);
  const Parsed*& known = builtin_[name];
  if (text && known == nullptr)
    known = &add(std::make_shared<const Source>(name, std::string(*text)), Origin::Library);
  return known;
}

const Files::Parsed* Files::included(const std::string& name, const Source& includer) {
  // The user's files never change a built-in model. A copy of one on disk is the user's own.
  if (origins_.at(&includer) == Origin::Library) return builtin(name);
  std::vector<fs::path> folders = {fs::path(includer.name()).parent_path()};
  folders.insert(folders.end(), options_.include_folders.begin(), options_.include_folders.end());
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    if (!fs::is_regular_file(folder / name, ignored)) continue;
    const Parsed*& known = on_disk_[folder / name];
    if (known == nullptr)
      known = &add(std::make_shared<const Source>(Source::read(folder / name)), Origin::Disk);
    return known;
  }
  return builtin(name);
}

std::vector<fs::path> Files::paths() const {
  std::vector<fs::path> found;
  for (const Parsed& parsed : parsed_) {
    if (parsed.origin == Origin::Disk) found.emplace_back(parsed.source->name());
  }
  return found;
}

}  // namespace fenceline::cat
