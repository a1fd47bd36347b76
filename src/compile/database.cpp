// A build's flags are for its own compiler, which may be GCC, and many of them would get in our way. So only
// those that are known to change what the source means are kept.

#include "compile/database.hpp"

#include <fmt/format.h>
#include <fenceline/error.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace fenceline::compile {
namespace {

/// These take a value, in the same word or in the next.
constexpr std::array folder_flags = {"-isystem=", "-isystem",   "-iquote",   "-idirafter",
                                     "-isysroot", "--sysroot=", "--sysroot", "-I"};
constexpr std::array header_flags = {"-include", "-imacros"};
constexpr std::array macro_flags = {"-D", "-U"};
/// These are dropped with the word after them.
constexpr std::array flags_with_values = {"-o",           "-MF",      "-MT",    "-MQ",    "-x",
                                          "-include-pch", "-Xlinker", "-mllvm", "-target"};
/// Kept flags start with one of these, or with one of those that follow `-f` or `-fno-`.
constexpr std::array kept_starts = {
    "-std=", "-stdlib=", "-nostdinc", "-ansi",   "-march=", "-m32",     "-msse",   "-mssse",
    "-mavx", "-mbmi",    "-mpopcnt",  "-mlzcnt", "-mfma",   "-mno-sse", "-mno-avx"};
/// nvcc's own. Each takes a value, after `=` or in the next word.
constexpr std::array nvcc_flags = {
    "-arch", "--gpu-architecture", "-gencode", "--generate-code", "--default-stream", "-default-stream",
    "--std"};
constexpr std::array kept_features = {"access-control",
                                      "aligned-new",
                                      "blocks",
                                      "builtin",
                                      "char8_t",
                                      "common",
                                      "constexpr-depth",
                                      "exceptions",
                                      "elide-constructors",
                                      "freestanding",
                                      "gnu89-inline",
                                      "ms-extensions",
                                      "openmp",
                                      "operator-names",
                                      "pack-struct",
                                      "rtti",
                                      "short-enums",
                                      "short-wchar",
                                      "signed-char",
                                      "sized-deallocation",
                                      "template-depth=",
                                      "threadsafe-statics",
                                      "unsigned-char",
                                      "wrapv"};

bool is_kept(std::string_view word) {
  const auto starts = [&](std::string_view start) { return word.starts_with(start); };
  if (!starts("-f")) return std::ranges::any_of(kept_starts, starts);
  word.remove_prefix(starts("-fno-") ? 5 : 2);
  return std::ranges::any_of(kept_features, starts);
}

/// Every Clang knows a standard by the name that it had as a draft.
std::string with_draft_name(std::string flag) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> drafts = {
      {{"++23", "++2b"}, {"++26", "++2c"}, {"c23", "c2x"}, {"gnu23", "gnu2x"}}};
  for (const auto& [name, draft] : drafts) {
    if (flag.starts_with("-std=") && flag.ends_with(name))
      flag.replace(flag.size() - name.size(), name.size(), draft);
  }
  return flag;
}

Words with_response_files(const Words& words, const fs::path& folder) {
  Words all;
  bool is_file = false;
  for (const std::string& given : words) {
    // nvcc has an option for them.
    const std::string word =
        std::exchange(is_file, given == "--options-file" || given == "-optf") ? '@' + given : given;
    const Words more =
        word.starts_with('@') ? split_command(read_file(folder / word.substr(1))) : Words{word};
    // These only pass on the next word.
    std::ranges::copy_if(more, std::back_inserter(all),
                         [](const std::string& one) { return one != "-Xclang" && one != "-Xpreprocessor"; });
  }
  return all;
}

Words useful_flags(const Words& words, const fs::path& folder, bool is_for_nvcc) {
  Words flags;
  for (std::size_t at = 1; at < words.size(); ++at) {
    const std::string& word = words[at];
    std::string flag;
    std::string value;
    const auto is_one_of = [&](const auto& names) {
      const auto found =
          std::ranges::find_if(names, [&](const char* name) { return word.starts_with(name); });
      if (found == names.end()) return false;
      flag = *found;
      value = word == flag && at + 1 < words.size() ? words[++at] : word.substr(flag.size());
      return true;
    };
    if (std::ranges::count(flags_with_values, word) > 0) {
      ++at;
    } else if (is_one_of(folder_flags)) {
      flags.insert(flags.end(), {flag.substr(0, flag.find('=')), (folder / value).string()});
    } else if (is_one_of(header_flags)) {
      // Clang's driver would take a precompiled header of GCC's that lies beside it.
      std::error_code unreadable;
      flags.insert(flags.end(), {"-Xclang", flag, "-Xclang",
                                 fs::exists(folder / value, unreadable) ? (folder / value).string() : value});
    } else if (is_one_of(macro_flags)) {
      // A release build must not take away the assertions that are to be checked.
      if (value != "NDEBUG" && !value.starts_with("NDEBUG=")) flags.push_back(flag + value);
    } else if (is_for_nvcc && is_one_of(nvcc_flags)) {
      flags.push_back(flag + (value.starts_with('=') ? "" : "=") + value);
    } else if (is_kept(word)) {
      flags.push_back(with_draft_name(word));
    }
  }
  return flags;
}

fs::path real_path(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : real;
}

/// How many parts of their paths two files share, or -1 if they are in different languages.
std::ptrdiff_t nearness(const fs::path& a, const fs::path& b) {
  constexpr std::array cpp_extensions = {".cc", ".cpp", ".cxx", ".C", ".c++"};
  const auto language = [&](const fs::path& file) {
    return std::ranges::count(cpp_extensions, file.extension().string()) > 0 ? fs::path(".cpp")
                                                                             : file.extension();
  };
  if (language(a) != language(b)) return -1;
  return std::distance(a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first);
}

}  // namespace

Words split_command(std::string_view command) {
  Words words;
  bool is_in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char letter = command[at];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    const bool escapes = letter == '\\' && at + 1 < command.size() &&
                         (quote == 0 || (quote == '"' && std::string_view("\"\\$`").find(command[at + 1]) !=
                                                             std::string_view::npos));
    if (escapes) {
      words.back() += command[++at];
    } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  return words;
}

Words flags_from_database(const fs::path& build_folder, const fs::path& file) {
  std::error_code unreadable;
  const fs::path database =
      fs::is_regular_file(build_folder, unreadable) ? build_folder : build_folder / "compile_commands.json";
  if (!fs::exists(database, unreadable))
    throw Error("there is no such file: CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                {database.string()});
  const fs::path wanted = real_path(file);
  try {
    const nlohmann::json entries = nlohmann::json::parse(read_file(database));
    const auto folder_of = [&](const nlohmann::json& entry) {
      return real_path(database.parent_path() / entry.at("directory").get<std::string>());
    };
    const nlohmann::json* best = nullptr;
    std::ptrdiff_t best_nearness = -1;
    for (const nlohmann::json& entry : entries) {
      const std::ptrdiff_t own =
          nearness(wanted, real_path(folder_of(entry) / entry.at("file").get<std::string>()));
      if (own > best_nearness) best = &entry;
      best_nearness = std::max(best_nearness, own);
    }
    if (best == nullptr)
      throw Error(fmt::format("it has no entry for {}, nor for another file in that language", file.string()),
                  {database.string()});
    const Words words = best->contains("arguments") ? best->at("arguments").get<Words>()
                                                    : split_command(best->at("command").get<std::string>());
    return useful_flags(with_response_files(words, folder_of(*best)), folder_of(*best),
                        file.extension() == ".cu");
  } catch (const nlohmann::json::exception& error) {
    const std::string_view reason = error.what();
    throw Error(fmt::format("it is no compilation database: {}", reason.substr(reason.find(' ') + 1)),
                {database.string()});
  }
}

}  // namespace fenceline::compile
