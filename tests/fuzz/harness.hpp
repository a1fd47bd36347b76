#pragma once

#include <fenceline/error.hpp>
#include <fenceline/model.hpp>
#include <fenceline/test.hpp>

#include <string>
#include <string_view>

namespace fenceline::fuzz {

/// Gives `text` to one parser: "cat", "khronos", or a language's name as a test's header has it. The header
/// is added here, so that the fuzzer cannot wander off to another parser. Says whether the text was accepted,
/// and throws only for a fault in fenceline.
inline bool parse(const std::string& parser, std::string_view text) {
  try {
    if (parser == "cat") {
      Model::parse(text);
    } else if (parser == "khronos") {
      Test::parse(text, {.file = "fuzz.test"});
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
