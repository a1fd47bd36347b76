#include "compile/nvcc_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace fenceline::compile {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view blanks = " \t\r\n";
constexpr std::string_view word_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/// Takes a line, with its end, from the front.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

/// Of a line such as `# 12 "a.cu" 2`; or empty.
std::string_view file_in_marker(std::string_view line) {
  if (!line.starts_with("# ")) return {};
  const std::size_t open = line.find('"');
  return open == nowhere ? std::string_view() : line.substr(open + 1, line.rfind('"') - open - 1);
}

/// Clang writes a byte that is not ASCII as three octal digits.
std::string unescaped(std::string_view name) {
  std::string plain;
  for (std::size_t at = 0; at < name.size(); ++at) {
    unsigned char byte = 0;
    if (name[at] == '\\' && at + 3 < name.size() &&
        std::from_chars(&name[at + 1], name.data() + at + 4, byte, 8).ec == std::errc()) {
      plain += static_cast<char>(byte);
      at += 3;
    } else {
      plain += name[at];
    }
  }
  return plain;
}

/// The word that the text ends in, but for blanks.
std::string_view last_word(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(blanks) + 1);
  return text.substr(text.find_last_not_of(word_letters) + 1);
}

/// In `int *v`, `float (*rows)[4]` or `void (*visit)(int)`.
std::string declared_name(std::string_view declaration) {
  return std::string(last_word(declaration.substr(0, declaration.find_first_of(")["))));
}

/// `text` follows the opening parenthesis. It is nothing unless a body comes after the closing one.
std::optional<Words> parameters_of_definition(std::string_view text) {
  Words names;
  std::string declaration;
  int depth = 0;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (line.starts_with('#')) continue;
    for (std::size_t at = 0; at < line.size(); ++at) {
      const char letter = line[at];
      if (depth > 0 || (letter != ',' && letter != ')')) {
        depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
        declaration += letter;
        continue;
      }
      if (std::string name = declared_name(std::exchange(declaration, "")); !name.empty() && name != "void")
        names.push_back(std::move(name));
      if (letter == ')') return line.substr(at + 1).starts_with(';') ? std::nullopt : std::optional(names);
    }
  }
  return std::nullopt;
}

}  // namespace

std::set<std::string> files_marked_in(std::string_view preprocessed) {
  std::set<std::string_view> escaped;
  while (!preprocessed.empty()) escaped.insert(file_in_marker(take_line(preprocessed)));
  std::set<std::string> files;
  for (const std::string_view name : escaped) files.insert(unescaped(name));
  files.erase("");
  return files;
}

bool declares_main(std::string_view preprocessed) {
  constexpr std::string_view name = "main";
  for (std::size_t at = preprocessed.find(name); at != nowhere; at = preprocessed.find(name, at + 1)) {
    if (at == 0 || blanks.find(preprocessed[at - 1]) == nowhere) continue;
    const std::size_t next = preprocessed.find_first_not_of(blanks, at + name.size());
    if (next == nowhere || preprocessed[next] != '(') continue;
    // A line marker may stand between the type and the name.
    std::string_view before = preprocessed.substr(0, preprocessed.find_last_not_of(blanks, at - 1) + 1);
    if (const std::size_t line = before.rfind('\n') + 1; before.substr(line).starts_with('#'))
      before = before.substr(0, line);
    const std::string_view type = last_word(before);
    if (type == "int" || type == "auto" || type == "signed" || type == "int32_t") return true;
  }
  return false;
}

std::map<std::string, Words> parameter_names_in(std::string_view kernels) {
  std::map<std::string, Words> names;
  for (std::size_t at = kernels.find("__global__"); at != nowhere; at = kernels.find("__global__", at + 1)) {
    const std::size_t open = kernels.find('(', kernels.find(" void ", at));
    if (open == nowhere) break;
    if (std::optional<Words> parameters = parameters_of_definition(kernels.substr(open + 1)))
      names[std::string(last_word(kernels.substr(0, open)))] = std::move(*parameters);
  }
  return names;
}

int architecture_of(std::string_view ptx) {
  constexpr std::string_view mark = "\n.target sm_";
  int number = 0;
  if (const std::size_t at = ptx.find(mark); at != nowhere)
    std::from_chars(ptx.data() + at + mark.size(), ptx.data() + ptx.size(), number);
  return number;
}

std::string with_stubs_in(std::string_view folder, std::string_view host_code) {
  const std::string stub_marker = fmt::format("# 1 \"{}stubs\"\n", folder);
  std::string moved;
  moved.reserve(host_code.size());
  std::string_view last_marker;
  bool is_in_stubs = false;
  while (!host_code.empty()) {
    const std::string_view line = take_line(host_code);
    if (const std::string_view file = file_in_marker(line); !file.empty()) {
      // The stubs come last.
      is_in_stubs = is_in_stubs || file.ends_with(".cudafe1.stub.c");
      moved += is_in_stubs ? stub_marker : (last_marker = line);
      continue;
    }
    // But that of a template is where its body was.
    const std::size_t call = line.find("__wrapper__device_stub_");
    const std::size_t body = call == nowhere ? nowhere : line.rfind("{::", call);
    if (body == nowhere || is_in_stubs) {
      moved += line;
    } else {
      const std::size_t end = std::min(line.find('}', call), line.size() - 1) + 1;
      moved += fmt::format("{}\n{}{}\n{}{}", line.substr(0, body), stub_marker, line.substr(body, end - body),
                           last_marker.substr(0, last_marker.rfind('"') + 1), '\n');
      moved += line.substr(end);
    }
  }
  return moved;
}

}  // namespace fenceline::compile
