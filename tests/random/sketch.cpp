#include "random/sketch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace fenceline::random {
namespace {

std::string as_blocks(const Sketch& sketch) {
  std::string text = fmt::format("{} random\n{{ {} }}\n", sketch.language == Language::Cuda ? "CUDA" : "C++",
                                 sketch.declarations);
  for (std::size_t id = 0; id < sketch.threads.size(); ++id) {
    text += fmt::format("P{}{} {{\n  int r0 = 0, r1 = 0;\n", id, sketch.threads[id].placement);
    for (const Sketch::Statement& statement : sketch.threads[id].statements)
      text += fmt::format("  {}\n", fmt::join(statement, " "));
    text += "}\n";
  }
  return text;
}

std::string as_columns(const Sketch& sketch) {
  std::string declarations = sketch.declarations;
  std::vector<std::vector<std::string>> rows(1, std::vector<std::string>(sketch.threads.size()));
  for (std::size_t id = 0; id < sketch.threads.size(); ++id) {
    declarations += fmt::format(" P{0}:r0=0; P{0}:r1=0;", id);
    rows[0][id] = fmt::format("P{}{}", id, sketch.threads[id].placement);
    std::size_t row = 0;
    for (const Sketch::Statement& statement : sketch.threads[id].statements) {
      for (const std::string& cell : statement) {
        if (++row == rows.size()) rows.emplace_back(sketch.threads.size());
        rows[row][id] = cell;
      }
    }
  }
  std::string text =
      fmt::format("{} random\n{{ {} }}\n", sketch.language == Language::Ptx ? "PTX" : "Vulkan", declarations);
  for (const auto& row : rows) text += fmt::format("{:28} ;\n", fmt::join(row, " | "));
  return text;
}

/// Whether it could leave out one of `pieces`, which belong to `sketch`.
template <typename Piece>
bool drop_one(Sketch& sketch, std::vector<Piece>& pieces, const std::function<bool(const Sketch&)>& fails) {
  for (auto piece = pieces.begin(); piece != pieces.end(); ++piece) {
    const Piece dropped = *piece;
    piece = pieces.erase(piece);
    if (fails(sketch)) return true;
    piece = pieces.insert(piece, dropped);
  }
  return false;
}

}  // namespace

std::string Sketch::text() const {
  return fmt::format("{}locations [{}]\n{}\n",
                     language >= Language::Ptx ? as_columns(*this) : as_blocks(*this),
                     fmt::join(observed, "; "), condition);
}

std::string Sketch::cat_text() const { return fmt::format("{}\n", fmt::join(cat_lines, "\n")); }

Sketch shrink(Sketch sketch, const std::function<bool(const Sketch&)>& fails) {
  const auto drop_statement = [&](Sketch::Thread& thread) {
    return drop_one(sketch, thread.statements, fails);
  };
  while (drop_one(sketch, sketch.cat_lines, fails) || std::ranges::any_of(sketch.threads, drop_statement) ||
         drop_one(sketch, sketch.observed, fails)) {
  }
  return sketch;
}

}  // namespace fenceline::random
