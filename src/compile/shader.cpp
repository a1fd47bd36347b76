// Shaders. glslang and SPIRV-Tools run as programs, so that building fenceline needs neither.

#include <fmt/format.h>

#include <charconv>
#include <cstring>
#include <regex>

#include "compile/gpu.hpp"
#include "compile/mirror.hpp"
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

/// SPIRV-Tools refuses a language that is newer than it is, such as Slang. The reader asks only for HLSL.
void forget_source_language(std::string& binary) {
  constexpr std::size_t word_size = 4;
  constexpr std::size_t header_size = 5 * word_size;
  constexpr std::uint32_t op_source = 3;
  constexpr char hlsl = 5;
  for (std::size_t at = header_size; at + 2 * word_size <= binary.size();) {
    std::uint32_t first = 0;
    std::memcpy(&first, &binary[at], word_size);
    if (first >> 16U == 0) return;
    if ((first & 0xFFFFU) == op_source && binary[at + word_size] != hlsl)
      std::memset(&binary[at + word_size], 0, word_size);
    at += word_size * (first >> 16U);
  }
}

spirv::Assembly read_binary(const std::string& file, const Replacements& replacements, Scratch& scratch) {
  std::string binary = content_of(file, replacements);
  if (!binary.starts_with("\x03\x02\x23\x07")) {
    throw Error("it is not valid SPIR-V: it lacks the magic number. Assembly belongs in a .spvasm file",
                {file});
  }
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
  if (std::regex_search(
          reason,
          std::regex("Invalid (opcode|[a-z ]+ operand|SPIR-V binary version|extended instruction)"))) {
    reason +=
        "\nIf its compiler is newer than SPIRV-Tools, name newer ones in FENCELINE_SPIRV_VAL and "
        "FENCELINE_SPIRV_DIS";
  }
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

/// The texts of a shader and of all that it may include, the shader's first.
using ShaderTexts = std::vector<std::pair<fs::path, std::string>>;

ShaderTexts texts_of(const ParseOptions& options, const Replacements& replacements) {
  static const std::regex directive(R"(#[ \t]{0,80}include[ \t]{0,80}["<]([^">\n]{1,1000}))");
  const Source main(options.file, content_of(options.file, replacements));
  ShaderTexts texts = {{options.file, main.text()}};
  std::set<fs::path> seen = {fs::weakly_canonical(fs::absolute(options.file))};
  // glslang also looks beside each file that has led to the directive.
  std::set<fs::path> folders(options.include_folders.begin(), options.include_folders.end());
  for (std::size_t next = 0; next < texts.size(); ++next) {
    const auto [includer, text] = texts[next];
    folders.insert(includer.parent_path());
    for (std::sregex_iterator match(text.begin(), text.end(), directive), end; match != end; ++match) {
      for (const fs::path& folder : folders) {
        const fs::path file = folder / match->str(1);
        std::error_code unreadable;
        if (fs::is_regular_file(file, unreadable) && seen.insert(fs::canonical(file)).second)
          texts.emplace_back(file, content_of(file, replacements));
      }
    }
  }
  return texts;
}

/// glslang 12 takes no byte-order mark. In a string that it emits, it also overwrites up to three bytes after
/// one that is not ASCII, so the text must not end there.
void guard_encoding(std::string& text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  if (text.starts_with(mark)) text.erase(0, mark.size());
  if (std::ranges::any_of(text, [](unsigned char byte) { return byte > 0x7F; })) text += "    ";
}

/// Shaders that are written for glslc use `#include` without asking for it.
void allow_includes(std::string& text) {
  static const std::regex version(R"((^|\n)[ \t]{0,80}#[ \t]{0,80}version[^\n]{0,1000}\n)");
  static const std::regex request("GL_GOOGLE_include_directive|GL_ARB_shading_language_include");
  std::smatch match;
  if (std::regex_search(text, request) || !std::regex_search(text, match, version)) return;
  const auto next_line = std::count(text.cbegin(), match[0].second, '\n') + 1;
  text.insert(match[0].second - text.cbegin(),
              fmt::format("#extension GL_GOOGLE_include_directive : enable\n#line {}\n", next_line));
}

/// Compiles GLSL. Where it must read other texts than the files have, it reads them from a `Mirror`.
class Glslang {
 public:
  Glslang(const ParseOptions& options, const Replacements& replacements, Scratch& scratch)
      : options_(options), scratch_(scratch), mirror_(scratch) {
    for (const auto& [path, text] : replacements) mirror_.replace(path, text);
    const ShaderTexts texts = texts_of(options, replacements);
    for (const auto& [path, text] : texts) {
      std::string adapted = text;
      guard_encoding(adapted);
      if (files_.empty() && texts.size() > 1) allow_includes(adapted);
      if (adapted != text) mirror_.replace(path, adapted);
      files_.push_back(path);
    }
  }

  spirv::Assembly compile() {
    const fs::path program = find_tool("FENCELINE_GLSLANG", {"glslangValidator", "glslang"}, "glslang-tools");
    const fs::path binary = scratch_.fresh(".spv");
    Words words = {"-V", "-g", "--quiet", "--auto-map-bindings", "-S", "comp"};
    if (std::ranges::count(options_.compiler_flags, "--target-env") == 0)
      words.insert(words.end(), {"--target-env", "vulkan1.2"});
    for (const fs::path& folder : options_.include_folders)
      words.push_back("-I" + mirror_.argument_for(folder));
    for (const auto& [name, value] : options_.defines) words.push_back(fmt::format("-D{}={}", name, value));
    words.insert(words.end(), options_.compiler_flags.begin(), options_.compiler_flags.end());
    words.insert(words.end(), {"-o", binary.string(), mirror_.argument_for(options_.file)});
    const Job::Outcome outcome = Job(program, words, scratch_).wait();
    std::error_code unreadable;
    if (!outcome.has_succeeded || !fs::exists(binary, unreadable)) {
      throw Error(
          fmt::format("{} cannot compile it:\n{}", program.filename().string(), outside(outcome.output)),
          {options_.file});
    }
    return {.source = disassemble(binary, options_.file, scratch_),
            .rename = [this](const std::string& file) { return name_of(file); }};
  }

 private:
  /// The user's name for a file of the debug information. The bytes that glslang has overwritten are 0xFF.
  [[nodiscard]] std::string name_of(const std::string& emitted) const {
    const std::string normal = fs::path(emitted).lexically_normal().string();
    const auto known = std::ranges::find_if(files_, [&](const fs::path& file) {
      return std::ranges::equal(normal, fs::path(mirror_.argument_for(file)).lexically_normal().string(),
                                [](char own, char right) { return own == right || own == '\xFF'; });
    });
    if (known == files_.end()) return outside(normal);
    return known == files_.begin() ? options_.file : known->lexically_normal().string();
  }

  /// With the real paths in place of the mirror's.
  [[nodiscard]] std::string outside(std::string text) const {
    if (mirror_.root().empty()) return text;
    replace_all(text, mirror_.root() + (fs::current_path() / "").string(), "");
    replace_all(text, mirror_.root(), "");
    return text;
  }

  const ParseOptions& options_;
  Scratch& scratch_;
  std::vector<fs::path> files_;
  Mirror mirror_;
};

}  // namespace

void load_shader(Program& program, const Replacements& replacements) {
  const std::string& file = program.options.file;
  program.traits = parse::traits_of(Language::Glsl);
  Scratch scratch;
  if (program.language == Language::Glsl) {
    Glslang glslang(program.options, replacements, scratch);
    spirv::read(glslang.compile(), program);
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
