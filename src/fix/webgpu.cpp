#include "fix/webgpu.hpp"

#include <fmt/format.h>

#include <set>

#include "fix/kernels/loaded_lines.hpp"
#include "fix/writer.hpp"

namespace fenceline::fixes {
namespace {

constexpr std::uint8_t only_shared = 2;

/// An atomic, a fence or a barrier.
struct Ordering {
  OperationShape shape;
  std::string file;
  int line = 0;
};

std::vector<Ordering> orderings_of(const Program& program, const Body& body) {
  using enum OperationShape::Kind;
  std::vector<Ordering> all;
  for (const Instruction& instruction : body.code) {
    const auto add = [&](const OperationShape& shape) {
      all.push_back({shape, program.source->name(), program.source->line(instruction.origin.span)});
    };
    const Access* const access = access_of(instruction.operation);
    const auto* const update = std::get_if<fenceline::Update>(&instruction.operation);
    const auto* const fence = std::get_if<fenceline::Fence>(&instruction.operation);
    const auto* const barrier = std::get_if<fenceline::Barrier>(&instruction.operation);
    if (access != nullptr && access->mode.order != Order::Plain)
      add({Update, access->mode, update != nullptr ? update->failure : Order::Relaxed});
    if (fence != nullptr && fence->mode.order > Order::Relaxed) add({Fence, fence->mode});
    if (barrier != nullptr && barrier->is_event)
      add({.kind = Barrier, .mode = barrier->mode, .execution_scope = barrier->reach()});
  }
  return all;
}

std::vector<Ordering> orderings_of(const machine::GpuProgram& gpu) {
  std::map<std::size_t, Ordering> by_place;
  const LoadedLines loaded(gpu);
  for (const auto& [file, lines] : loaded.files) {
    for (const auto& [number, line] : lines) {
      for (const LoadedLine::Operation& one : line.operations) by_place[one.at] = {one.shape, file, number};
    }
  }
  std::vector<Ordering> all;
  all.reserve(by_place.size());
  for (auto& [at, ordering] : by_place) all.push_back(std::move(ordering));
  return all;
}

/// GLSL often spells one barrier as several calls, such as `memoryBarrierShared(); barrier();`.
bool is_part_of_barrier(const std::vector<Ordering>& all, std::size_t fence) {
  const Mode& mode = all[fence].shape.mode;
  if (mode.scope > Scope::Workgroup && mode.vulkan.value_or(VulkanMode{}).semantics != only_shared)
    return false;
  for (const int step : {-1, 1}) {
    for (std::size_t at = fence + step; at < all.size(); at += step) {
      if (std::abs(all[at].line - all[at - step].line) > 1) break;
      if (all[at].shape.kind == OperationShape::Kind::Barrier) return true;
      if (all[at].shape.kind != OperationShape::Kind::Fence) break;
    }
  }
  return false;
}

/// Empty if WGSL has it.
std::string_view what_wgsl_lacks(const std::vector<Ordering>& all, std::size_t at) {
  const OperationShape& shape = all[at].shape;
  const bool orders = shape.mode.order > Order::Relaxed;
  if (shape.kind == OperationShape::Kind::Fence)
    return !orders || is_part_of_barrier(all, at) ? "" : "a fence that is not part of a workgroup's barrier";
  if (shape.kind != OperationShape::Kind::Barrier)
    return orders || shape.failure > Order::Relaxed ? "an atomic that is not relaxed" : "";
  if (shape.execution_scope == Scope::Subgroup) return "a subgroup's barrier";
  return orders && shape.mode.scope > Scope::Workgroup ? "a barrier that orders beyond its workgroup" : "";
}

int unused_barrier_number(const Program& program) {
  std::set<int> used;
  for (const Body& body : program.bodies) {
    for (const Instruction& instruction : body.code) {
      if (const auto* const barrier = std::get_if<Barrier>(&instruction.operation))
        used.insert(barrier->name);
    }
  }
  int number = 0;
  while (used.contains(number)) ++number;
  return number;
}

}  // namespace

void keep_to_wgsl(EditPoint& point) {
  if (std::holds_alternative<const DeclarationSite*>(point.place)) return;
  const auto* const site = std::get_if<const OperationSite*>(&point.place);
  const OperationSite::Kind kind = site != nullptr ? (*site)->kind : OperationSite::Kind::Fence;
  const Mode typed = point.alternatives.front().strength.mode;
  const auto is_beyond = [&](const EditPoint::Alternative& alternative) {
    const Mode& mode = alternative.strength.mode;
    if (kind == OperationSite::Kind::Fence) return true;
    if (kind != OperationSite::Kind::Barrier) return mode.order > Order::Relaxed;
    const VulkanMode was = typed.vulkan.value_or(VulkanMode{});
    const VulkanMode is = mode.vulkan.value_or(VulkanMode{});
    return mode.order != Order::AcqRel || mode.scope != Scope::Workgroup ||
           is.make_available != was.make_available || is.make_visible != was.make_visible;
  };
  std::vector<EditPoint::Alternative>& all = point.alternatives;
  all.erase(std::remove_if(all.begin() + 1, all.end(), is_beyond), all.end());
}

std::vector<EditPoint> wgsl_points(const Program& program, std::vector<EditPoint> points) {
  const bool has_columns = program.traits.notation.layout == Notation::Layout::Columns;
  const int number = unused_barrier_number(program);
  std::vector<EditPoint> kept;
  for (EditPoint& point : points) {
    if (!std::holds_alternative<FenceSlot>(point.place)) {
      keep_to_wgsl(point);
      if (point.alternatives.size() > 1) kept.push_back(std::move(point));
      continue;
    }
    const std::uint8_t classes =
        point.alternatives.back().strength.mode.vulkan.value_or(VulkanMode{}).semantics;
    std::vector<Strength> barriers;
    // The columns that meet at a barrier must agree on its semantics, so they get no choice.
    for (int some = classes; some != 0; some = has_columns ? 0 : (some - 1) & classes) {
      const Mode mode{.order = Order::AcqRel,
                      .scope = Scope::Workgroup,
                      .vulkan = VulkanMode{.semantics = static_cast<std::uint8_t>(some)}};
      barriers.push_back(
          {.mode = mode,
           .phrase = has_columns           ? fmt::format("cbar{} {}",
                                                         spell_modifiers(OperationSite::Kind::Barrier, mode), number)
                     : some == only_shared ? "barrier()"
                                           : spell_glsl_barrier(mode)});
    }
    kept.insert(kept.end(), has_columns ? most_new_barriers : 1,
                edit_point(point.place, {.present = false}, barriers, Direction::Stronger));
  }
  return kept;
}

std::vector<std::string> beyond_wgsl(const Program& program) {
  std::set<std::tuple<std::string, int, std::string_view>> found;
  const auto add = [&](const std::vector<Ordering>& all) {
    for (std::size_t at = 0; at < all.size(); ++at) {
      if (const std::string_view what = what_wgsl_lacks(all, at); !what.empty())
        found.emplace(all[at].file, all[at].line, what);
    }
  };
  if (program.gpu) add(orderings_of(*program.gpu));
  for (const Body& body : program.bodies) add(orderings_of(program, body));
  std::vector<std::string> sentences;
  sentences.reserve(found.size());
  for (const auto& [file, line, what] : found)
    sentences.push_back(fmt::format("{}{} has {}.", program.gpu ? file + ":" : "Line ", line, what));
  return sentences;
}

}  // namespace fenceline::fixes
