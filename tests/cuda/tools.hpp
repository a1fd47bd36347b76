#pragma once

#include "compile/helpers.hpp"
#include "compile/nvcc.hpp"

namespace fenceline::compile {

/// Skips a test if nvcc is missing.
class CudaTest : public testing::Test {
 protected:
  void SetUp() override {
    try {
      find_nvcc();
    } catch (const Error& error) {
      GTEST_SKIP() << error.message();
    }
  }

  Project project;
};

/// "race: " and the words of its finding, or the same for another question; or "unknown: " and why; or
/// "refused: " and the error. It is empty for a program that is proved correct.
inline std::string first_fault_of(const Test& test) {
  try {
    const Result result = check(test, Model::builtin(test.default_model()), {.survey_progress = false});
    for (const Finding& finding : result.findings) {
      if (!finding.is_handshake)
        return fmt::format("{}: {}", finding.question, fmt::join(finding.lines, "\n"));
    }
    return result.has_unknown() ? fmt::format("unknown: {}", fmt::join(result.notes, "\n")) : "";
  } catch (const Error& error) {
    return "refused: " + error.message();
  }
}

}  // namespace fenceline::compile
