#include <algorithm>

#include "cat/model.hpp"

namespace fenceline::cat {

std::optional<std::string_view> library_file(std::string_view name) {
  static constexpr auto files = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "models.inc"
  });
  for (const auto& [file, text] : files) {
    if (file == name) return text;
  }
  return std::nullopt;
}

std::string canonical_flag(std::string_view name) {
  return std::string(name == "Dr" || name == "racy" || name == "data-race" ? "race" : name);
}

}  // namespace fenceline::cat
