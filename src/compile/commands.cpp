#include "compile/commands.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "compile/database.hpp"
#include "compile/mirror.hpp"
#include "ir/reader.hpp"

namespace fenceline::compile {
namespace {

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

fs::path normal(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

/// The arguments that name a crate's first file.
Words crate_root(const fs::path& file, const Replacements& replacements, Scratch& scratch) {
  if (replacements.empty()) return {as_argument(file)};
  Mirror mirror(scratch);
  for (const auto& [path, text] : replacements) mirror.replace(path, text);
  const fs::path folder = mirror.argument_for(fs::absolute(file).parent_path());
  return {(folder / file.filename()).string(),
          fmt::format("--remap-path-prefix={}={}", folder.string(), file.parent_path().string())};
}

std::string crate_name(const fs::path& file) {
  std::string name = file.stem().string();
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

}  // namespace

std::string Compilation::finish() {
  const Job::Outcome outcome = job_.wait();
  std::error_code unreadable;
  if (outcome.has_succeeded && fs::exists(output_, unreadable)) return read_file(output_);
  throw Error(fmt::format("{} cannot compile it", compiler_.filename().string()) +
                  (outcome.output.empty() ? "" : ":\n" + outcome.output),
              {file_});
}

Words clang_flags(const fs::path& file, const ParseOptions& options) {
  // Tests for other checkers call functions that they do not declare, which Clang refuses since version 16.
  // To pop an empty `std::queue` touches only memory that the queue owns, so only the library can tell.
  Words flags = language_of(file) == Language::C ? Words{"-Wno-error=implicit-function-declaration"}
                                                 : Words{"-std=c++20", "-D_GLIBCXX_ASSERTIONS"};
  for (const fs::path& folder : options.include_folders) append(flags, {"-I", as_argument(folder)});
  if (!options.build_folder.empty()) append(flags, flags_from_database(options.build_folder, file));
  for (const auto& [name, value] : options.defines) flags.push_back(fmt::format("-D{}={}", name, value));
  append(flags, options.compiler_flags);
  return flags;
}

Words system_folders_in(const Words& flags) {
  constexpr std::string_view flag = "-isystem";
  Words folders;
  for (std::size_t at = 0; at < flags.size(); ++at) {
    if (!flags[at].starts_with(flag)) continue;
    const std::string folder =
        flags[at] == flag && at + 1 < flags.size() ? flags[at + 1] : flags[at].substr(flag.size());
    folders.push_back((fs::path(folder) / "").lexically_normal().string());
  }
  std::erase(folders, "");
  return folders;
}

Words overlay_flags(const Replacements& replacements, Scratch& scratch) {
  if (replacements.empty()) return {};
  nlohmann::json overlay = {{"version", 0}, {"use-external-names", false}};
  for (const auto& [path, text] : replacements) {
    const fs::path copy = scratch.fresh(".txt");
    write_file(copy, text);
    overlay["roots"].push_back(
        {{"type", "file"}, {"name", normal(path).string()}, {"external-contents", copy.string()}});
  }
  const fs::path file = scratch.fresh(".json");
  write_file(file, overlay.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  return {"-ivfsoverlay", file.string()};
}

Compilation start_clang(const Compiler& clang, const fs::path& file, const Words& flags,
                        const fs::path& runtime, Scratch& scratch) {
  const fs::path output = scratch.fresh(".bc");
  Words words = {"-w", "-pthread", "-isystem", (runtime / "include").string()};
#ifdef __x86_64__
  words.emplace_back("-mcx16");
#endif
  // Clang makes it `seq_cst`, but it is only promised to acquire.
  words.emplace_back(
      "-D__sync_lock_test_and_set(object,value,...)=__atomic_exchange_n(object,value,__ATOMIC_ACQUIRE)");
  append(words, flags);
  // At -O1, Clang marks where each variable lives, and emits the bodies that are only there to be inlined.
  append(words, {"-O1", "-Xclang", "-disable-llvm-passes", "-fno-strict-aliasing", "-U_FORTIFY_SOURCE",
                 "-fno-stack-protector", "-fno-sanitize=all", "-fno-lto", "-fno-crash-diagnostics"});
  // With this as its folder, a file keeps the name that it was given.
  append(words, {"-g", "-fdebug-compilation-dir=.",
                 fmt::format("-fdebug-prefix-map={}={}", runtime.string(), ir::runtime_folder)});
  append(words, {"-emit-llvm", "-c", "-o", output.string(), as_argument(file)});
  return {clang.program, words, file.string(), output, scratch};
}

Compilation start_rustc(const Compiler& rustc, const fs::path& file, bool is_main,
                        const ParseOptions& options, const Replacements& replacements, Scratch& scratch) {
  const auto is_given = [&](std::string_view flag) {
    return std::ranges::any_of(options.compiler_flags,
                               [&](const std::string& word) { return word.starts_with(flag); });
  };
  Words words = {"-Awarnings"};
  if (!is_given("--edition")) words.emplace_back("--edition=2021");
  if (!is_given("--crate-name")) words.push_back("--crate-name=" + crate_name(file));
  for (const auto& [name, value] : options.defines) {
    if (value == "1") words.push_back("--cfg=" + name);
    words.push_back(value.starts_with('"') ? fmt::format("--cfg={}={}", name, value)
                                           : fmt::format("--cfg={}=\"{}\"", name, value));
  }
  append(words, options.compiler_flags);
  const fs::path folder = scratch.fresh("");
  const fs::path output = folder / "program.bc";
  fs::create_directory(folder);
  // The standard library is merged in only on the way to a linker, which `true` stands in for. As that
  // is said to take bitcode, no time goes into machine code.
  append(words,
         {is_main ? "--crate-type=bin" : "--crate-type=staticlib", "-Copt-level=0", "-Clto=fat",
          "-Cpanic=abort", "-Cdebuginfo=2", "-Ccodegen-units=1", "-Clinker=true", "-Clinker-plugin-lto",
          "--emit=link,llvm-bc=" + output.string(), "--out-dir=" + folder.string()});
  append(words, crate_root(file, replacements, scratch));
  return {rustc.program, words, file.string(), output, scratch};
}

}  // namespace fenceline::compile
