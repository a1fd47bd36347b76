// `fix` for CUDA and GLSL. A shader compiles in a tenth of a second, so each of its versions is a patch that
// is compiled. For CUDA, see `CudaVersions`.

#include <algorithm>
#include <set>

#include "fix/kernels/cuda_versions.hpp"
#include "fix/patch/patcher.hpp"
#include "support/deadline.hpp"

namespace fenceline::fixes {
namespace {

class KernelPatcher final : public Patcher {
 public:
  KernelPatcher(const Program& program, Direction direction, FixTarget target)
      : program_(program), found_(program, direction, target), cuda_(program) {
    for (const auto& [file, line] : found_.hidden) add_fixed_place(file, line);
    std::vector<KernelPoint*> all;
    for (KernelPoint& point : found_.all) all.push_back(&point);
    keep_those_that_compile(all);
    list_points();
  }

  Program version_with(const Candidate& candidate) override {
    const KernelChanges changes = changes_of(candidate);
    if (changes.empty()) return program_;
    try {
      return make(usable_, changes);
    } catch (const InternalError&) {
      throw;
    } catch (const Error& error) {
      throw Interrupted{Interrupted::Cause::SolverGaveUp,
                        "a version with changes does not compile: " + first_error(error.message())};
    }
  }

  [[nodiscard]] Program version_that_fails_at(std::size_t point) const override {
    const Source& source = listed_[point]->source();
    const OperationSite& site = *std::get<const OperationSite*>(points_[point].place);
    machine::GpuProgram gpu = *program_.gpu;
    std::vector<std::size_t> instructions;
    for (const auto& operation : operations_of(source, site, LoadedLines(gpu).files.at(source.name())))
      instructions.push_back(operation.at);
    make_fail(gpu.device, instructions);
    Program version = program_;
    version.gpu = std::make_shared<const machine::GpuProgram>(std::move(gpu));
    return version;
  }

  [[nodiscard]] Patch write(const Candidate& candidate) const override {
    return patch_with(changes_of(candidate), NewLines::Allowed);
  }

  bool offer_barriers() override {
    if (std::exchange(has_offered_barriers_, true)) return false;
    const std::size_t before = points_.size();
    for (KernelPoint* const point : usable_) {
      if (point->barrier_after != nullptr) found_.offer_barrier(*point, false);
    }
    list_points();
    return points_.size() > before;
  }

  /// Threads that miss one place miss the rest of its block too. Those may still do for a warp's barrier.
  bool withdraw_barrier(const Finding& finding) override {
    const KernelPoint* const blamed = innermost_barrier_in(finding);
    if (blamed == nullptr) return false;
    const bool was_in_warp = in_warp_.contains(blamed);
    const KernelStatement& first = *blamed->barrier_after;
    for (KernelPoint* const point : listed_) {
      if (point->barrier_after == nullptr || &point->source() != &blamed->source()) continue;
      const std::uint32_t end = point->barrier_after->site.span.end;
      const bool is_in_block = first.site.in_block && first.site.span.end <= end && end <= first.block_end;
      if (point != blamed && !is_in_block) continue;
      found_.offer_barrier(*point, true);
      if (was_in_warp) point->point.alternatives.resize(1);
      in_warp_.insert(point);
    }
    list_points();
    return true;
  }

 private:
  Program make(const std::vector<KernelPoint*>& usable, const KernelChanges& changes) {
    if (is_shader(program_))
      return compile::load_program(program_.options.file, program_.options,
                                   patch_with(changes, NewLines::Avoided).texts);
    std::vector<const KernelPoint*> marked;
    std::ranges::copy_if(usable, std::back_inserter(marked), &KernelPoint::is_insertion);
    return cuda_.make(marked, changes);
  }

  /// With the last alternative of each.
  bool compiles(const std::vector<KernelPoint*>& points) {
    KernelChanges changes;
    for (const KernelPoint* const point : points) {
      if (point->barrier_after == nullptr) {
        changes.emplace_back(point, point->point.alternatives.back().strength);
      } else if (is_shader(program_)) {
        changes.push_back({point, {.phrase = "barrier()"}});
      }
    }
    try {
      make(points, changes);
      return true;
    } catch (const InternalError&) {
      throw;
    } catch (const Error&) {
      return false;
    }
  }

  /// The text has been read without a compiler's knowledge. Mostly all is well, and this compiles it once.
  void keep_those_that_compile(std::span<KernelPoint* const> points) {
    if (points.empty()) return;
    std::vector<KernelPoint*> more = usable_;
    more.insert(more.end(), points.begin(), points.end());
    if (compiles(more)) {
      usable_ = std::move(more);
    } else if (points.size() > 1) {
      keep_those_that_compile(points.first(points.size() / 2));
      keep_those_that_compile(points.subspan(points.size() / 2));
    }
  }

  void list_points() {
    listed_.clear();
    points_.clear();
    for (KernelPoint* const point : usable_) {
      if (point->point.alternatives.size() < 2) continue;
      listed_.push_back(point);
      points_.push_back(point->point);
    }
  }

  [[nodiscard]] KernelChanges changes_of(const Candidate& candidate) const {
    KernelChanges changes;
    for (std::size_t i = 0; i < candidate.size(); ++i) {
      if (candidate[i] != 0) changes.emplace_back(listed_[i], points_[i].alternatives[candidate[i]].strength);
    }
    return changes;
  }

  /// Threads that go past a branch or a call come to the barrier after it, which is not at fault.
  [[nodiscard]] const KernelPoint* innermost_barrier_in(const Finding& finding) const {
    const KernelPoint* innermost = nullptr;
    std::pair<std::size_t, int> deepest;
    for (const Finding::Place& place : finding.places) {
      for (const KernelPoint* const point : listed_) {
        if (place.stack.empty() || point->barrier_after == nullptr) continue;
        const std::uint32_t end = point->barrier_after->site.span.end;
        const bool is_here = place.stack.front().file == point->source().name() &&
                             place.stack.front().line == point->source().line({end - 1, end});
        const std::pair depth = {place.stack.size(), point->barrier_after->depth};
        if (!is_here || depth <= deepest) continue;
        deepest = depth;
        innermost = point;
      }
    }
    return innermost;
  }

  const Program& program_;
  KernelPoints found_;
  CudaVersions cuda_;
  /// Those of `found_` that compile; and of these, the ones that `points_` has copies of.
  std::vector<KernelPoint*> usable_;
  std::vector<KernelPoint*> listed_;
  bool has_offered_barriers_ = false;
  std::set<const KernelPoint*> in_warp_;
};

}  // namespace

std::unique_ptr<Patcher> kernel_patcher(const Program& program, Direction direction, FixTarget target) {
  return std::make_unique<KernelPatcher>(program, direction, target);
}

}  // namespace fenceline::fixes
