#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "arguments.hpp"

namespace fenceline::command {
namespace {

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("+,-./:=@_").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

}  // namespace

std::string repeat_arguments(const Arguments& arguments, const std::string& path) {
  std::string words = shell_word(path.starts_with('-') ? "./" + path : path);
  const auto add = [&](std::string_view option, std::string_view value) {
    words += fmt::format(" {} {}", option, shell_word(std::string(value)));
  };
  const Options& options = arguments.options;
  for (const std::string& model : arguments.models) add("--model", model);
  for (const std::string& variant : arguments.model_options.variants) add("--variant", variant);
  if (!arguments.model_options.bell.empty()) add("--bell", arguments.model_options.bell.string());
  for (const auto& folder : arguments.model_options.include_folders) add("-I", folder.string());
  for (const auto& [name, value] : arguments.parse_options.defines)
    add("-D", fmt::format("{}={}", name, value));
  const ParseOptions& input = arguments.parse_options;
  for (const auto& file : input.with) add("--with", file.string());
  for (const std::string& flag : input.compiler_flags) words += ' ' + shell_word("--cflag=" + flag);
  if (!input.build_folder.empty()) add("-p", input.build_folder.string());
  if (!input.groups.empty()) add("--groups", fmt::format("{}", fmt::join(input.groups, ",")));
  if (!input.threads.empty()) add("--threads", fmt::format("{}", fmt::join(input.threads, ",")));
  if (!input.entry.empty()) add("--entry", input.entry);
  for (const auto& [name, values] : input.values)
    add("--set", fmt::format("{}={}", name, fmt::join(values, ",")));
  for (const auto& [option, scheduler] :
       {std::pair{"--scheduler", options.scheduler}, {"--subgroup-scheduler", options.subgroup_scheduler}}) {
    if (scheduler) add(option, scheduler_names[static_cast<std::size_t>(*scheduler)]);
  }
  if (options.lockstep) words += *options.lockstep ? " --lockstep" : " --no-lockstep";
  if (options.subgroup_size) add("--subgroup-size", std::to_string(*options.subgroup_size));
  if (options.bound) add("--bound", std::to_string(*options.bound));
  return words;
}

}  // namespace fenceline::command
