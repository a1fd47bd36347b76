#include "fix/patch/patcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace fenceline::fixes {

bool Patch::add(const Program& file, const std::vector<EditPoint>& points, const Candidate& candidate,
                NewLines new_lines) {
  const Source& source = *file.source;
  const std::vector<Edit> edits = write_candidate(file, points, candidate, new_lines);
  if (edits.empty()) return false;
  diff += unified_diff(source, edits);
  texts[source.name()] = apply_edits(source, edits);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (candidate[i] == 0) continue;
    const Span span = points[i].span();
    changes.push_back({source.line(span), source.column(span), describe_change(file, points[i], candidate[i]),
                       source.name()});
  }
  return true;
}

void Patcher::add_fixed_place(const std::string& file, int line) {
  std::string place = fmt::format("{}:{}", std::filesystem::path(file).filename().string(), line);
  if (std::ranges::count(fixed_places_, place) == 0) fixed_places_.push_back(std::move(place));
}

std::string first_error(const std::string& message) {
  return message.substr(0, message.find('\n', std::min(message.find("error"), message.find("ERROR"))));
}

void make_fail(machine::Image& image, std::span<const std::size_t> instructions) {
  for (const std::size_t at : instructions)
    image.code[at] = {.op = machine::Opcode::Fail,
                      .other = static_cast<std::uint32_t>(image.messages.size())};
  image.messages.push_back({FailureKind::User, "gets here"});
}

}  // namespace fenceline::fixes
