// Shaders. glslang and SPIRV-Tools run as programs, so that building fenceline needs neither.

#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include "compile/gpu.hpp"
#include "compile/toolchain.hpp"
#include "parse/languages.hpp"
#include "spirv/reader.hpp"

namespace fenceline::compile {
namespace {

Job::Outcome run_spirv_tool(const char* variable, const std::string& name, const Words& arguments,
                            Scratch& scratch) {
  return Job(find_tool(variable, {name}, "spirv-tools"), arguments, scratch).wait();
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

std::shared_ptr<const Source> disassemble(const fs::path& binary, const std::string& name, Scratch& scratch) {
  const fs::path text = scratch.fresh(".spvasm");
  const Job::Outcome outcome =
      run_spirv_tool("FENCELINE_SPIRV_DIS", "spirv-dis",
                     {"--raw-id", "--no-indent", binary.string(), "-o", text.string()}, scratch);
  if (!outcome.has_succeeded) throw Error("spirv-dis cannot read it:\n" + outcome.output, {name});
  return std::make_shared<const Source>(name, read_file(text));
}

/// SPIRV-Tools refuses a language that is newer than it is, such as Slang. The language changes nothing.
void forget_source_language(std::string& binary) {
  constexpr std::size_t word_size = 4;
  constexpr std::size_t header_size = 5 * word_size;
  constexpr std::uint32_t op_source = 3;
  for (std::size_t at = header_size; at + 2 * word_size <= binary.size();) {
    std::uint32_t first = 0;
    std::memcpy(&first, &binary[at], word_size);
    if (first >> 16U == 0) return;
    if ((first & 0xFFFFU) == op_source) std::memset(&binary[at + word_size], 0, word_size);
    at += word_size * (first >> 16U);
  }
}

spirv::Assembly read_binary(const std::string& file, const Replacements& replacements, Scratch& scratch) {
  std::string binary = content_of(file, replacements);
  forget_source_language(binary);
  const fs::path copy = scratch.fresh(".spv");
  write_file(copy, binary);
  // Which layouts and pointers are allowed depends on the device.
  const Job::Outcome outcome =
      run_spirv_tool("FENCELINE_SPIRV_VAL", "spirv-val",
                     {"--skip-block-layout", "--before-hlsl-legalization", copy.string()}, scratch);
  // Compilers often get their debug information wrong, and the reader does not trust it.
  if (outcome.has_succeeded || outcome.output.find(".DebugInfo.100 Debug") != std::string::npos)
    return {disassemble(copy, file, scratch)};
  std::string reason = outcome.output;
  replace_all(reason, copy.string(), file);
  throw Error("it is not valid SPIR-V:\n" + reason, {file});
}

/// Throws the first complaint of spirv-as, which reads "error: LINE: COLUMN: MESSAGE".
void check_syntax(const Source& source, Scratch& scratch) {
  // The reader knows better than these. Compilers are often newer than the installed SPIRV-Tools.
  constexpr std::array<std::string_view, 4> harmless = {"Invalid source language", "Invalid capability",
                                                        "Cannot put a negative number",
                                                        "Invalid execution mode 'Maximal"};
  std::string text = source.text().substr(source.start());
  replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  const fs::path copy = scratch.fresh(".spvasm");
  write_file(copy, text + '\n');
  const Job::Outcome outcome = run_spirv_tool("FENCELINE_SPIRV_AS", "spirv-as",
                                              {copy.string(), "-o", scratch.fresh(".spv").string()}, scratch);
  if (outcome.has_succeeded) return;
  std::string_view rest = outcome.output;
  std::array<int, 2> place{};
  for (int& number : place) {
    rest.remove_prefix(std::min(rest.find(": "), rest.size()));
    rest.remove_prefix(std::min<std::size_t>(2, rest.size()));
    std::from_chars(rest.data(), rest.data() + rest.size(), number);
  }
  const std::size_t colon = rest.find(": ");
  if (place[0] < 1 || place[0] > std::ranges::count(text, '\n') + 1 || colon == std::string_view::npos)
    throw Error("spirv-as cannot assemble it:\n" + outcome.output, {source.name()});
  rest.remove_prefix(colon + 2);
  if (std::ranges::any_of(harmless, [&](std::string_view start) { return rest.starts_with(start); })) return;
  const Span line = source.line_span(place[0]);
  const std::uint32_t at = std::min(line.begin + std::max(place[1], 1) - 1, line.end);
  throw source.error({at, at}, std::string(rest));
}

/// Compiles GLSL. Where there are replacements, it is given a tree of links that has them.
class Glslang {
 public:
  Glslang(const Replacements& replacements, Scratch& scratch) : scratch_(scratch) {
    if (replacements.empty()) return;
    tree_ = scratch.fresh("").string();
    for (const auto& [path, text] : replacements) replace(fs::weakly_canonical(fs::absolute(path)), text);
  }

  spirv::Assembly compile(const ParseOptions& options) {
    const fs::path program = find_tool("FENCELINE_GLSLANG", {"glslangValidator", "glslang"}, "glslang-tools");
    const fs::path binary = scratch_.fresh(".spv");
    Words words = {"-V", "-g", "--quiet", "--auto-map-bindings", "-S", "comp"};
    if (std::ranges::count(options.compiler_flags, "--target-env") == 0)
      words.insert(words.end(), {"--target-env", "vulkan1.2"});
    for (const fs::path& folder : options.include_folders) words.push_back("-I" + seen_as(folder));
    for (const auto& [name, value] : options.defines) words.push_back(fmt::format("-D{}={}", name, value));
    words.insert(words.end(), options.compiler_flags.begin(), options.compiler_flags.end());
    words.insert(words.end(), {"-o", binary.string(), seen_as(options.file)});
    const Job::Outcome outcome = Job(program, words, scratch_).wait();
    std::error_code unreadable;
    if (!outcome.has_succeeded || !fs::exists(binary, unreadable)) {
      throw Error(
          fmt::format("{} cannot compile it:\n{}", program.filename().string(), outside(outcome.output)),
          {options.file});
    }
    return {.source = disassemble(binary, options.file, scratch_),
            .rename = [main = seen_as(options.file), options, this](const std::string& file) {
              return file == main || file == options.file
                         ? options.file
                         : fs::path(outside(file)).lexically_normal().string();
            }};
  }

 private:
  std::string seen_as(const fs::path& path) const {
    return tree_.empty() ? as_argument(path) : tree_ + fs::weakly_canonical(fs::absolute(path)).string();
  }

  [[nodiscard]] std::string outside(std::string text) const {
    if (tree_.empty()) return text;
    replace_all(text, tree_ + (fs::current_path() / "").string(), "");
    replace_all(text, tree_, "");
    return text;
  }

  /// Turns each link on the way to the file into a folder of links.
  void replace(const fs::path& file, const std::string& text) const {
    fs::path folder;
    for (const fs::path& part : file.parent_path()) {
      folder /= part;
      const fs::path copy = tree_ + folder.string();
      if (fs::is_symlink(copy)) fs::remove(copy);
      if (!fs::create_directory(copy)) continue;
      std::error_code unreadable;
      for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable))
        fs::create_symlink(entry.path(), copy / entry.path().filename());
    }
    fs::remove(tree_ + file.string());
    write_file(tree_ + file.string(), text);
  }

  Scratch& scratch_;
  std::string tree_;
};

}  // namespace

void load_shader(Program& program, const Replacements& replacements) {
  const std::string& file = program.options.file;
  program.traits = parse::traits_of(Language::Glsl);
  Scratch scratch;
  if (program.language == Language::Glsl) {
    Glslang glslang(replacements, scratch);
    spirv::read(glslang.compile(program.options), program);
  } else if (file.ends_with(".spv")) {
    spirv::read(read_binary(file, replacements, scratch), program);
  } else {
    // This one says why a text is too long, or is no text.
    program.source = std::make_shared<const Source>(file, content_of(file, replacements));
    check_syntax(*program.source, scratch);
    spirv::read({.source = program.source, .is_typed = true}, program);
  }
}

}  // namespace fenceline::compile
