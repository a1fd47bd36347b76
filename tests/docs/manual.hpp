#pragma once

#include <algorithm>
#include <vector>

#include "shell.hpp"

/// The manual's pages, as the tests read them.
namespace fenceline::manual {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

/// Without the spaces at their ends.
inline Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    lines.push_back(line.erase(line.find_last_not_of(' ') + 1));
  return lines;
}

/// The README and the pages in docs/, by their paths from the checkout's root.
inline std::vector<std::string> pages() {
  std::vector<std::string> all = {"README.md"};
  for (const auto& entry : fs::directory_iterator(FENCELINE_ROOT "/docs")) {
    if (entry.path().extension() == ".md") all.push_back("docs/" + entry.path().filename().string());
  }
  std::ranges::sort(all);
  return all;
}

struct Block {
  /// The word after the opening fence.
  std::string kind;
  Lines lines;

  [[nodiscard]] std::string text() const {
    std::string all;
    for (const std::string& line : lines) all += line + '\n';
    return all;
  }
};

struct Page {
  Lines prose;
  std::vector<Block> blocks;
};

inline Page read_page(const fs::path& path) {
  Page page;
  bool is_in_block = false;
  for (const std::string& line : lines_of(file_text(FENCELINE_ROOT / path))) {
    if (line.starts_with("```")) {
      is_in_block = !is_in_block;
      if (is_in_block) page.blocks.push_back({line.substr(3)});
    } else {
      (is_in_block ? page.blocks.back().lines : page.prose).push_back(line);
    }
  }
  return page;
}

}  // namespace fenceline::manual
