#include "model_cache.hpp"

#include <fenceline/error.hpp>
#include <fenceline/suggest.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace fenceline::command {

ModelCache::ModelCache(const Arguments& arguments) : arguments_(arguments) {
  for (const std::string& name : arguments.models) {
    if (arguments.command == Command::Compare) {
      column(name);
    } else {
      get(name);
    }
  }
  if (!arguments.model_options.variants.empty()) check_variants();
}

Model ModelCache::get(const std::string& name) {
  const ColumnSpec spec = column(name);
  if (spec.options != ColumnOptions())
    throw Error(fmt::format("in '{}': only a column of compare takes an option other than variant", name));
  return spec.model;
}

ColumnSpec ModelCache::column(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = columns_.find(name); found != columns_.end()) return found->second;
  return columns_.emplace(name, ColumnSpec::parse(name, arguments_.model_options)).first->second;
}

Model ModelCache::for_test(const Test& test) {
  return get(arguments_.models.empty() ? test.default_model() : arguments_.models.front());
}

std::vector<std::filesystem::path> ModelCache::files() {
  // A built-in model reads a file only from a folder for includes.
  const bool may_include = !arguments_.model_options.include_folders.empty();
  std::vector<std::filesystem::path> all;
  for (const std::string& name :
       arguments_.models.empty() && may_include ? Model::builtin_names() : arguments_.models)
    std::ranges::copy(column(name).model.files(), std::back_inserter(all));
  return all;
}

void ModelCache::check_variants() {
  std::vector<std::string> known;
  for (const std::string& name : arguments_.models.empty() ? Model::builtin_names() : arguments_.models) {
    std::ranges::copy(column(name).model.variants(), std::back_inserter(known));
  }
  for (const std::string& variant : arguments_.model_options.variants) {
    if (std::ranges::count(known, variant) == 0) {
      throw Error(fmt::format("no model in use has the variant '{}'{}", variant, suggest(variant, known)));
    }
  }
}

}  // namespace fenceline::command
