#pragma once

#include <memory>

#include "program/program.hpp"

namespace fenceline::parse {

/// Reads a test in any language. Throws `Error`.
Program parse_test(std::shared_ptr<const Source> source, const ParseOptions& options);

/// Whether a file starts as a litmus test does, with the name of a language. No real program can.
bool is_litmus_test(const std::filesystem::path& file);

/// The same test, in a form whose code `fix` can change without the text. Beside each of its statement sites
/// stand placeholders (`Instruction::placeholder`), which exactly the paths that would pass a fence typed
/// there pass. Each access says which declarations give it its mode. An ordinary parse pays for neither.
Program for_editing(const Program& program);

/// The same test with `exists PROPOSITION` in place of its own condition. Its `filter` and `locations` stay.
/// The proposition is appended to the program's source, so that every position in the test is unchanged.
Program with_outcome(const Program& program, std::string_view proposition);

}  // namespace fenceline::parse
