#include "compile/nvcc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compile/database.hpp"

namespace fenceline::compile {
namespace {

constexpr std::array architecture_flags = {"-arch", "--gpu-architecture", "-gencode", "--generate-code"};
constexpr std::array standard_flags = {"-std", "--std"};
constexpr std::array separate_compilation_flags = {"-rdc", "--relocatable-device-code"};

/// Takes each of these options out of the flags, and gives the value of the last.
std::optional<std::string> take_option(Words& flags, std::span<const char* const> names) {
  std::optional<std::string> value;
  Words others;
  for (std::size_t at = 0; at < flags.size(); ++at) {
    const std::string name = flags[at].substr(0, flags[at].find('='));
    if (std::ranges::count(names, name) == 0) {
      others.push_back(flags[at]);
    } else if (name.size() < flags[at].size()) {
      value = flags[at].substr(name.size() + 1);
    } else {
      value = at + 1 < flags.size() ? flags[++at] : "";
    }
  }
  flags = std::move(others);
  return value;
}

/// One architecture is enough. `native` and `all` need a GPU, or name several.
std::string architecture_in(const std::string& value) {
  if (const std::size_t at = value.find('_'); at != std::string::npos)
    return "sm" + value.substr(at, value.find_first_of(",]\" ", at) - at);
  return value == "native" || value.starts_with("all") ? "sm_90" : value;
}

/// nvcc cuts a value at each comma that has no backslash.
std::string with_commas_kept(const std::string& value) {
  std::string escaped;
  for (const char letter : value) escaped += letter == ',' ? "\\," : std::string(1, letter);
  return escaped;
}

/// A build's flags, which come in Clang's spelling.
Words flags_of_build(const fs::path& folder, const fs::path& file) {
  Words flags;
  for (const std::string& flag : flags_from_database(folder, file)) {
    if (flag == "-Xclang" || flag.starts_with("-m") || flag.starts_with("-f")) continue;
    flags.push_back(flag.starts_with("-D") ? with_commas_kept(flag) : flag);
  }
  return flags;
}

Words users_flags(const fs::path& file, const ParseOptions& options) {
  Words flags;
  for (const fs::path& folder : options.include_folders)
    flags.insert(flags.end(), {"-I", with_commas_kept(as_argument(folder))});
  if (!options.build_folder.empty())
    std::ranges::copy(flags_of_build(options.build_folder, file), std::back_inserter(flags));
  for (const auto& [name, value] : options.defines)
    flags.push_back(fmt::format("-D{}={}", name, with_commas_kept(value)));
  std::ranges::copy(options.compiler_flags, std::back_inserter(flags));
  return flags;
}

/// nvcc hands its arguments to a shell, between double quotes.
void refuse_expansions(const std::string& word, std::string_view letters, const fs::path& file) {
  if (const std::size_t at = word.find_first_of(letters); at != std::string::npos) {
    throw Error(fmt::format("nvcc would give the {} in '{}' to a shell", word[at], word), {file.string()});
  }
}

}  // namespace

fs::path find_nvcc() {
  Words names = {"nvcc"};
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const std::optional<std::string> home = setting(variable)) names.push_back(*home + "/bin/nvcc");
  }
  names.emplace_back("/usr/local/cuda/bin/nvcc");
  return find_tool("FENCELINE_NVCC", names, "cuda-toolkit (on Debian, nvidia-cuda-toolkit)");
}

Nvcc::Nvcc(const fs::path& program, const std::vector<fs::path>& files, const ParseOptions& options,
           const Build& build, Goal goal)
    : folder_(scratch_.fresh("")), goal_(goal) {
  const fs::path& file = files.front();
  fs::create_directory(folder_);
  Words words = users_flags(file, options);
  const std::string standard = "-std=" + take_option(words, standard_flags).value_or("c++20");
  host_flags_ = {standard};
  // All kernels are in one unit anyway.
  take_option(words, separate_compilation_flags);
  words.push_back("-arch=" + architecture_in(take_option(words, architecture_flags).value_or("sm_90")));
  // The last three accept more programs, and change the meaning of none.
  words.insert(words.end(),
               {standard, "-lineinfo", "-w", "-DCCCL_DISABLE_NVTX", "-ccbin", build.clang().program.string(),
                "-allow-unsupported-compiler", "--expt-relaxed-constexpr", "--extended-lambda"});
  for (const std::string& flag : build.overlay()) words.push_back("-Xcompiler=" + flag);
  for (const fs::path& other : files) {
    refuse_expansions(fs::absolute(other).string(), "$`\"\\", file);
    if (&other != &file) words.insert(words.end(), {"-include", with_commas_kept(as_argument(other))});
  }
  for (const std::string& word : words) refuse_expansions(word, "$`", file);
  constexpr std::array phases = {"-ptx", "-cubin", "--cuda"};
  const fs::path output = scratch_.fresh(".out");
  words.insert(words.end(), {phases.at(static_cast<std::size_t>(goal)), "--keep", "--keep-dir",
                             folder_.string(), "-o", output.string(), as_argument(file)});
  compilation_.emplace(program, words, file.string(), output, scratch_);
}

std::string Nvcc::kept(std::string_view ending) const {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().string().ends_with(ending)) return read_file(entry.path());
  }
  throw Error(fmt::format("nvcc has kept no {} file, so this version of it is not supported", ending));
}

Nvcc::Output Nvcc::finish() {
  std::string result = compilation_.value().finish();
  Output output{.preprocessed = kept(".cpp1.ii")};
  if (goal_ == Goal::Ptx) {
    output.ptx = std::move(result);
    return output;
  }
  output.ptx = kept(".ptx");
  output.kernels = kept(".cudafe1.gpu");
  if (goal_ == Goal::HostCode) output.host_code = std::move(result);
  return output;
}

}  // namespace fenceline::compile
