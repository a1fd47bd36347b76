#include "parse/columns/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/limits.hpp"

namespace fenceline::parse {
namespace {

/// The groups of a language, widest first. A number counts within the group before it.
using Levels = std::array<std::string_view, 3>;
using Path = std::array<std::optional<std::uint64_t>, 3>;

constexpr Levels ptx_levels = {"gpu", "cluster", "cta"};
constexpr Levels vulkan_levels = {"qf", "wg", "sg"};

Path read_path(Tokens& tokens, const Levels& levels) {
  Path path;
  if (!tokens.accept("@")) return path;
  do {
    const auto* const level = std::ranges::find(levels, tokens.peek().text);
    if (level == levels.end())
      tokens.expected(fmt::format("'{}', '{}' or '{}'", levels[2], levels[1], levels[0]));
    std::optional<std::uint64_t>& number = path[level - levels.begin()];
    if (number) tokens.fail(tokens.peek().span, fmt::format("'{}' is given twice", *level));
    tokens.next();
    number = tokens.number(tokens.expect(Token::Kind::Number, "a number"));
  } while (tokens.accept(","));
  return path;
}

/// For each thread, the number of its group at `level`, unique in the test and in the order of the numbers
/// typed. Where a level is left out, the thread's next narrower group, or else the thread, is alone in it.
std::vector<int> number_groups(const std::vector<Path>& paths, std::size_t level) {
  using Key = std::pair<Path, std::size_t>;
  std::vector<Key> keys;
  for (Path path : paths) {
    path[0] = path[0].value_or(0);
    std::size_t last = level;
    while (last < path.size() && !path[last]) ++last;
    for (std::size_t narrower = last + 1; narrower < path.size(); ++narrower) path[narrower].reset();
    keys.emplace_back(path, last == path.size() ? keys.size() : 0);
  }
  std::vector<Key> sorted = keys;
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  std::vector<int> numbers;
  numbers.reserve(keys.size());
  for (const Key& key : keys)
    numbers.push_back(static_cast<int>(std::ranges::lower_bound(sorted, key) - sorted.begin()));
  return numbers;
}

}  // namespace

void add_thread(Program& program, const Placement& placement, Span span) {
  const std::size_t number = program.threads.size();
  if (number == limits::threads)
    throw program.source->error(span, fmt::format("more threads than the limit of {}", limits::threads));
  program.threads.push_back({fmt::format("P{}", number), number, placement});
  program.bodies.emplace_back();
}

void read_thread_row(Tokens& tokens, Program& program) {
  const bool ptx = program.language == Language::Ptx;
  std::vector<Path> paths;
  do {
    add_thread(program, {}, tokens.peek().span);
    const std::string& name = program.threads.back().name;
    if (!tokens.accept(name)) tokens.expected(fmt::format("the thread '{}'", name));
    paths.push_back(read_path(tokens, ptx ? ptx_levels : vulkan_levels));
  } while (tokens.accept("|"));
  if (!tokens.accept(";")) tokens.expected("'|' or ';'");

  const std::vector<int> wide = number_groups(paths, 0);
  const std::vector<int> middle = number_groups(paths, 1);
  const std::vector<int> narrow = number_groups(paths, 2);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    program.threads[i].placement = ptx ? Placement{narrow[i], middle[i], wide[i], wide[i]}
                                       : Placement{middle[i], middle[i], wide[i], 0, narrow[i]};
  }
}

}  // namespace fenceline::parse
