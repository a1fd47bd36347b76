#include <fenceline/suggest.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>

namespace fenceline {
namespace {

/// Edit distance that ignores letter case, and counts swapping two neighbours as one edit.
std::size_t distance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) ==
           std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] =
          std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

/// Each character of the longer word that the other lacks takes an edit.
std::size_t edits_at_least(std::string_view a, std::string_view b) {
  if (a.size() < b.size()) std::swap(a, b);
  // Letters that differ in case share a place.
  std::array<int, 32> surplus{};
  for (const unsigned char c : a) ++surplus[c % surplus.size()];
  for (const unsigned char c : b) --surplus[c % surplus.size()];
  return std::accumulate(surplus.begin(), surplus.end(), 0,
                         [](int sum, int count) { return sum + std::max(count, 0); });
}

}  // namespace

std::string suggest(std::string_view word, const std::vector<std::string>& names) {
  constexpr std::size_t longest = 80;
  if (word.size() > longest) return {};
  std::size_t best = std::max<std::size_t>(1, word.size() / 3) + 1;
  std::string closest;
  for (const std::string& name : names) {
    if (name.size() > longest || name == word || edits_at_least(word, name) >= best) continue;
    if (const std::size_t edits = distance(word, name); edits < best) {
      best = edits;
      closest = name;
    }
  }
  return closest.empty() ? closest : "; did you mean '" + closest + "'?";
}

}  // namespace fenceline
