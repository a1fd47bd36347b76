#include "compile/compile.hpp"

#include <fmt/format.h>

#include <array>

#include "compile/build.hpp"
#include "compile/gpu.hpp"
#include "parse/languages.hpp"
#include "support/limits.hpp"

namespace fenceline::compile {
namespace {

/// A shader for which fenceline runs no compiler.
bool must_be_compiled_first(const fs::path& file) {
  return file.extension() == ".hlsl" || file.extension() == ".wgsl" || file.extension() == ".slang";
}

/// What a file of each kind can take, besides `-I`, which is also for models.
void refuse_unusable_options(const fs::path& file, Language language, const ParseOptions& options) {
  const bool is_shader = language == Language::Glsl || language == Language::Spirv;
  const bool is_compiled = language == Language::Ptx || language == Language::Spirv;
  const auto refuse = [&](bool is_given, std::string_view option, std::string_view why) {
    if (is_given) throw Error(fmt::format("{} does not apply: {}", option, why), {file.string()});
  };
  if (!is_shader && language != Language::Cuda && language != Language::Ptx)
    refuse_launch(file, options, "it is no kernel and no shader");
  if (is_shader) refuse(!options.threads.empty(), "--threads", "a shader has its own workgroup size");
  if (is_shader || is_compiled) {
    refuse(!options.with.empty(), "--with", "such a file is checked by itself");
    refuse(!options.build_folder.empty(), "-p", "only C, C++ and CUDA take their flags from a build");
  }
  if (is_compiled) {
    refuse(!options.defines.empty(), "-D", "the file is compiled already");
    refuse(!options.compiler_flags.empty(), "--cflag", "the file is compiled already");
  }
}

/// It is empty for a file that is no text.
std::shared_ptr<const Source> source_of(const fs::path& file, const Replacements& replacements) {
  std::string text = content_of(file, replacements);
  if (text.size() > limits::file_bytes || text.find('\0') != std::string::npos) text.clear();
  return std::make_shared<const Source>(file.string(), std::move(text));
}

void load_for_processor(Program& program, const Replacements& replacements) {
  Build build(program.options, replacements);
  build.add(program.options.file);
  for (const fs::path& other : program.options.with) build.add(other);
  program.image = std::make_shared<const machine::Image>(build.finish());
  program.traits = parse::traits_of(program.language);
}

}  // namespace

std::string content_of(const fs::path& file, const Replacements& replacements) {
  for (const auto& [path, text] : replacements) {
    std::error_code unreadable;
    if (fs::equivalent(path, file, unreadable)) return text;
  }
  return read_file(file);
}

std::optional<Language> language_of(const fs::path& file) {
  constexpr std::array<std::pair<std::string_view, Language>, 12> extensions = {
      {{".c", Language::C},
       {".cc", Language::Cpp},
       {".cpp", Language::Cpp},
       {".cxx", Language::Cpp},
       {".rs", Language::Rust},
       {".ll", Language::Llvm},
       {".bc", Language::Llvm},
       {".cu", Language::Cuda},
       {".ptx", Language::Ptx},
       {".comp", Language::Glsl},
       {".spv", Language::Spirv},
       {".spvasm", Language::Spirv}}};
  for (const auto& [extension, language] : extensions) {
    if (file.extension() == extension) return language;
  }
  return must_be_compiled_first(file) ? std::optional(Language::Spirv) : std::nullopt;
}

void refuse_launch(const fs::path& file, const ParseOptions& options, std::string_view why) {
  for (const auto& [is_absent, option] : {std::pair{options.groups.empty(), "--groups"},
                                          {options.threads.empty(), "--threads"},
                                          {options.entry.empty(), "--entry"},
                                          {options.values.empty(), "--set"}}) {
    if (!is_absent) throw Error(fmt::format("{} does not apply: {}", option, why), {file.string()});
  }
}

Program load_program(const fs::path& file, const ParseOptions& options, const Replacements& replacements) {
  if (must_be_compiled_first(file))
    throw Error("compile this shader to SPIR-V first, and check the .spv file", {file.string()});
  Program program;
  program.source = source_of(file, replacements);
  program.options = options;
  program.options.file = file.string();
  program.name = file.stem().string();
  // Compiling says what is wrong with any other name.
  program.language = language_of(file).value_or(Language::C);
  // Host code may have its kernels in another file.
  const auto is_cuda = [](const fs::path& other) { return language_of(other) == Language::Cuda; };
  if ((program.language == Language::C || program.language == Language::Cpp) &&
      std::ranges::any_of(options.with, is_cuda))
    program.language = Language::Cuda;
  refuse_unusable_options(file, program.language, options);
  try {
    if (program.language == Language::Cuda || program.language == Language::Ptx) {
      load_cuda(program, replacements);
    } else if (program.language == Language::Glsl || program.language == Language::Spirv) {
      load_shader(program, replacements);
    } else {
      load_for_processor(program, replacements);
    }
  } catch (const fs::filesystem_error& error) {
    throw Error(fmt::format("cannot use '{}': {}", error.path1().string(), error.code().message()),
                {file.string()});
  }
  return program;
}

}  // namespace fenceline::compile
