#include "compile/build.hpp"

#include "parse/languages.hpp"

namespace fenceline::compile {

Build::Build(const ParseOptions& options, const Replacements& replacements)
    : options_(options),
      replacements_(replacements),
      clang_(find_clang(scratch_)),
      runtime_(clang_, scratch_),
      overlay_(overlay_flags(replacements, scratch_)) {}

void Build::add(const fs::path& file) {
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
    std::ranges::copy(toolkit_flags_, std::back_inserter(flags));
    std::ranges::copy(overlay_, std::back_inserter(flags));
    running_.emplace_back(request_.units.size(),
                          start_clang(clang_, file, flags, runtime_.folder(), scratch_));
  }
  request_.units.push_back({file.string()});
}

void Build::use_toolkit(const fs::path& headers) {
  toolkit_flags_ = {"-isystem", headers.string(), "-isystem", (headers / "cccl").string()};
  request_.standard_folders = {(headers / "").string(), std::string(stub_folder)};
  runtime_.request_cuda(headers);
}

void Build::add_host_code(const fs::path& file, std::string_view text, const Words& flags) {
  const fs::path copy = scratch_.fresh(".ii");
  write_file(copy, text);
  running_.emplace_back(request_.units.size(), start_clang(clang_, copy, flags, runtime_.folder(), scratch_));
  running_.back().second.blame(file);
  request_.units.push_back({file.string()});
}

void Build::add_module(const std::string& name, std::string text) {
  request_.units.push_back({name, std::move(text), ir::Unit::Origin::Runtime});
}

machine::Image Build::finish() {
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

ParseOptions Build::options_for(const fs::path& file) {
  const bool is_rust = language_of(file) == Language::Rust;
  if (running_.empty()) flags_are_for_rust_ = is_rust;
  ParseOptions options = options_;
  if (is_rust != flags_are_for_rust_ || !toolkit_flags_.empty()) options.compiler_flags.clear();
  return options;
}

void Build::split_coroutines(ir::Unit& unit) {
  if (language_of(unit.file) != Language::Cpp || unit.content.find("llvm.coro.id") == std::string::npos)
    return;
  const fs::path whole = scratch_.fresh(".bc");
  const fs::path split = scratch_.fresh(".bc");
  write_file(whole, unit.content);
  const Words words = {"-w", "-O0", "-fno-crash-diagnostics", "-emit-llvm",
                       "-c", "-o",  split.string(),           whole.string()};
  unit.content = Compilation(clang_.program, words, unit.file, split, scratch_).finish();
}

void Build::verify_given(const fs::path& library) const {
  for (const ir::Unit& unit : request_.units) {
    if (unit.origin == ir::Unit::Origin::Given) ir::verify(library, unit);
  }
}

fs::path Build::choose_library() {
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

}  // namespace fenceline::compile
