#pragma once

#include <fenceline/test.hpp>

#include <map>
#include <string>
#include <vector>

namespace fenceline {

/// A test in another language.
struct TranslatedTest {
  /// `Test::text` is its source.
  Test test;
  /// What was weakened or dropped, with lines of the original. The text has these as comments.
  std::vector<std::string> notes;
  /// Each variable of the states whose name had to change, such as "a[1]" to "a_1".
  std::map<std::string, std::string> renamed;
};

/// Writes a litmus test as the model of `Language::Ptx` or `Language::Vulkan` sees it. Under that model, the
/// result has the states and the verdicts of the original. A test that is in that language stays as it is.
///
/// For `Language::X86`, `AArch64`, `Riscv` and `Power`, it writes what the standard compiler mapping makes of
/// a C or C++ test, in herd7's syntax. That has the states of the original, and no assertions or races.
///
/// Throws `NotExpressible`, with a position, for what the model or the columns cannot say; and `Error` for
/// a real program or another language.
TranslatedTest translate(const Test& test, Language language);

}  // namespace fenceline
