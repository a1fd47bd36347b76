#include "compile/compile.hpp"

#include <fmt/format.h>

#include <array>

#include "compile/gpu.hpp"
#include "compile/runtime.hpp"
#include "parse/languages.hpp"
#include "support/limits.hpp"

namespace fenceline::compile {
namespace {

/// Compiles all the files of one program at the same time.
class Build {
 public:
  Build(const ParseOptions& options, const Replacements& replacements)
      : options_(options),
        replacements_(replacements),
        clang_(find_clang(scratch_)),
        runtime_(clang_, scratch_),
        overlay_(overlay_flags(replacements, scratch_)) {}

  void add(const fs::path& file) {
    const std::optional<Language> language = language_of(file);
    if (!language || parse::traits_of(*language).has_workgroups)
      throw Error("its name must end in .c, .cc, .cpp, .cxx, .rs, .ll or .bc", {file.string()});
    const bool is_main = request_.units.empty();
    if (language == Language::Llvm) {
      request_.units.push_back({file.string(), content_of(file, replacements_), ir::Unit::Origin::Given});
      return;
    }
    if (language == Language::Rust) {
      if (!rustc_) rustc_ = find_rustc(scratch_);
      running_.emplace_back(request_.units.size(),
                            start_rustc(*rustc_, file, is_main, options_for(file), replacements_, scratch_));
    } else {
      Words flags = clang_flags(file, options_for(file));
      std::ranges::copy(system_folders_in(flags), std::back_inserter(request_.system_folders));
      std::ranges::copy(overlay_, std::back_inserter(flags));
      running_.emplace_back(request_.units.size(),
                            start_clang(clang_, file, flags, runtime_.folder(), scratch_));
    }
    request_.units.push_back({file.string()});
  }

  machine::Image finish() {
    const fs::path library = choose_library();
    ir::open_library(library);
    for (auto& [unit, compilation] : running_) {
      request_.units[unit].content = compilation.finish();
      split_coroutines(request_.units[unit]);
    }
    // rustc is told to abort on a panic, so only other code can throw.
    request_.can_unwind = std::ranges::any_of(
        request_.units, [](const ir::Unit& unit) { return language_of(unit.file) != Language::Rust; });
    std::ranges::move(runtime_.take(), std::back_inserter(request_.units));
    request_.supply = [this](const Words& symbols) {
      runtime_.request(symbols);
      return runtime_.take();
    };
    return ir::read(library, request_);
  }

 private:
  /// The user's flags are for the compiler of the first file that has one.
  ParseOptions options_for(const fs::path& file) {
    const bool is_rust = language_of(file) == Language::Rust;
    if (running_.empty()) flags_are_for_rust_ = is_rust;
    ParseOptions options = options_;
    if (is_rust != flags_are_for_rust_) options.compiler_flags.clear();
    return options;
  }

  /// Clang leaves it to LLVM's passes to cut a coroutine into functions. At -O0, no pass that optimises runs
  /// with them.
  void split_coroutines(ir::Unit& unit) {
    if (language_of(unit.file) != Language::Cpp || unit.content.find("llvm.coro.id") == std::string::npos)
      return;
    const fs::path whole = scratch_.fresh(".bc");
    const fs::path split = scratch_.fresh(".bc");
    write_file(whole, unit.content);
    const Words words = {"-w", "-O0", "-fno-crash-diagnostics", "-emit-llvm",
                         "-c", "-o",  split.string(),           whole.string()};
    unit.content = Compilation(clang_.program, words, unit.file, split, scratch_).finish();
  }

  void verify_given(const fs::path& library) const {
    for (const ir::Unit& unit : request_.units) {
      if (unit.origin == ir::Unit::Origin::Given) ir::verify(library, unit);
    }
  }

  /// One that reads all units. IR that Clang's cannot read may have come from rustc.
  fs::path choose_library() {
    const bool prefers_rust = rustc_ && version_of(rustc_->library) >= version_of(clang_.library);
    fs::path library = prefers_rust ? rustc_->library : clang_.library;
    try {
      verify_given(library);
      return library;
    } catch (const Error& first) {
      try {
        fs::path newer = find_rustc(scratch_).library;
        if (version_of(newer) <= version_of(library)) throw first;
        verify_given(newer);
        return newer;
      } catch (const Error& second) {
        // The one that has read further knows the language better.
        const bool says_more =
            second.position().line > first.position().line ||
            (first.position().line > 0 && second.position().line == 0 && !second.position().file.empty());
        throw says_more ? second : first;
      }
    }
  }

  const ParseOptions& options_;
  const Replacements& replacements_;
  Scratch scratch_;
  Compiler clang_;
  std::optional<Compiler> rustc_;
  Runtime runtime_;
  Words overlay_;
  bool flags_are_for_rust_ = false;
  ir::Request request_;
  /// Each with the index of its unit.
  std::vector<std::pair<std::size_t, Compilation>> running_;
};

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
  return std::nullopt;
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
  Program program;
  std::string text = content_of(file, replacements);
  if (text.size() > limits::file_bytes || text.find('\0') != std::string::npos) text.clear();
  program.source = std::make_shared<const Source>(file.string(), std::move(text));
  program.options = options;
  program.options.file = file.string();
  program.name = file.stem().string();
  // Compiling says what is wrong with any other name.
  program.language = language_of(file).value_or(Language::C);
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
