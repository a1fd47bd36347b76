#pragma once

#include <fenceline/error.hpp>
#include <fenceline/model.hpp>
#include <fenceline/test.hpp>

#include <string>
#include <string_view>

#include "ptx/reader.hpp"
#include "spirv/reader.hpp"

namespace fenceline::fuzz {

/// Gives `text` to one parser: "cat", "khronos", "nvptx" for a `.ptx` file, "spirv" for a `.spvasm` file, or
/// a language's name as a test's header has it. The header is added here, so that the fuzzer cannot wander
/// off to another parser. Says whether the text was accepted, and throws only for a fault in fenceline.
inline bool parse(const std::string& parser, std::string_view text) {
  try {
    if (parser == "cat") {
      Model::parse(text);
    } else if (parser == "khronos") {
      Test::parse(text, {.file = "fuzz.test"});
    } else if (parser == "nvptx") {
      const Source source("fuzz.ptx", std::string(text));
      // The first reads all kernels, and the second makes a launch.
      const machine::GpuProgram all = ptx::read(source, {.has_host = true});
      ptx::read(source, {.entry = all.kernels.empty() ? "" : all.kernels.back().symbol});
    } else if (parser == "spirv") {
      Program program;
      const auto source = std::make_shared<const Source>("fuzz.spvasm", std::string(text));
      spirv::read({.source = source, .is_typed = true}, program);
    } else {
      Test::parse((parser == "cpp" ? "C++" : parser) + " fuzz\n" + std::string(text));
    }
  } catch (const InternalError&) {
    throw;
  } catch (const Error&) {
    return false;
  }
  return true;
}

}  // namespace fenceline::fuzz
