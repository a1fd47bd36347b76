#pragma once

#include <fenceline/test.hpp>

#include <functional>
#include <string>
#include <vector>

namespace fenceline::random {

/// A generated test and model, in pieces of which any may be left out.
struct Sketch {
  /// In a column format, a statement may have several rows.
  using Statement = std::vector<std::string>;
  struct Thread {
    std::string placement;
    std::vector<Statement> statements;
  };

  Language language = Language::Cpp;
  std::string declarations;
  /// Each has the registers r0 and r1.
  std::vector<Thread> threads;
  std::vector<std::string> observed;
  std::string condition;
  /// A built-in model; or, if that is empty, the lines of a cat file.
  std::string model;
  std::vector<std::string> cat_lines;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string cat_text() const;
};

/// Leaves out pieces for as long as `fails` stays true.
Sketch shrink(Sketch sketch, const std::function<bool(const Sketch&)>& fails);

}  // namespace fenceline::random
