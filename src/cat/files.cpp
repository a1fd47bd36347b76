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

const Files::Parsed* Files::read(const fs::path& path) {
  const Parsed*& known = on_disk_[path];
  if (known == nullptr) known = &add(std::make_shared<const Source>(Source::read(path)), Origin::Disk);
  return known;
}

const Files::Parsed* Files::included(const std::string& name, const Source& includer) {
  const Parsed*& known = includes_[{&includer, name}];
  if (known == nullptr) known = search(name, includer);
  return known;
}

const Files::Parsed* Files::search(const std::string& name, const Source& includer) {
  // The user's files never change a built-in model. A copy of one on disk is the user's own.
  // herd7's own cross.cat lists every order, which no engine here could afford.
  if (origins_.at(&includer) == Origin::Library || name == "cross.cat" || name == "ncross.cat")
    return builtin(name);
  std::vector<fs::path> folders = {fs::path(includer.name()).parent_path()};
  folders.insert(folders.end(), options_.include_folders.begin(), options_.include_folders.end());
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    if (fs::is_regular_file(folder / name, ignored)) return read(folder / name);
  }
  return builtin(name);
}

const Files::Parsed* Files::bell_of(const Parsed& root) {
  if (bell_ || root.origin == Origin::Library) return bell_.value_or(nullptr);
  const fs::path beside = fs::path(root.source->name()).replace_extension(".bell");
  std::error_code ignored;
  const bool is_beside =
      root.origin == Origin::Disk && beside != root.source->name() && fs::is_regular_file(beside, ignored);
  bell_ = !options_.bell.empty() ? read(options_.bell) : is_beside ? read(beside) : nullptr;
  return *bell_;
}

std::vector<fs::path> Files::paths() const {
  std::vector<fs::path> found;
  for (const Parsed& parsed : parsed_) {
    if (parsed.origin == Origin::Disk) found.emplace_back(parsed.source->name());
  }
  return found;
}

}  // namespace fenceline::cat
