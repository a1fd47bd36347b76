#include "lower/translation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "vocabulary/labels.hpp"

namespace fenceline {
namespace {

constexpr std::string_view note_on_mapping =
    "this is the standard compiler mapping, with no optimiser: a compiler may still expose what the CPU "
    "hides";

std::optional<OperationShape> shape_of(const Operation& operation) {
  using Result = std::optional<OperationShape>;
  return std::visit(
      Overloaded{
          [](const Load& load) -> Result {
            return OperationShape{OperationShape::Kind::Load, load.access.mode};
          },
          [](const Wait& wait) -> Result {
            return OperationShape{OperationShape::Kind::Load, wait.access.mode};
          },
          [](const Store& store) -> Result {
            return OperationShape{OperationShape::Kind::Store, store.access.mode};
          },
          [](const Update& update) -> Result {
            return OperationShape{
                update.condition ? OperationShape::Kind::CompareExchange : OperationShape::Kind::Update,
                update.access.mode, update.failure, update.reduction, update.failure_semantics};
          },
          [](const Fence& fence) {
            return fence.kind == Fence::Kind::Memory
                       ? Result(OperationShape{OperationShape::Kind::Fence, fence.mode})
                       : std::nullopt;
          },
          [](const Barrier& barrier) {
            const Scope execution = barrier.meets_by_place() ? barrier.reach() : Scope::None;
            const OperationShape shape{
                .kind = OperationShape::Kind::Barrier, .mode = barrier.mode, .execution_scope = execution};
            return barrier.is_event ? Result(shape) : std::nullopt;
          },
          [](const auto&) { return Result(); },
      },
      operation);
}

class Translator {
 public:
  Translator(const Program& program, Vocabulary target)
      : program_(program),
        target_(target),
        foreign_(program.traits.vocabulary != target),
        has_several_gpus_(std::ranges::any_of(program.threads, [&](const Thread& thread) {
          return thread.placement.device != program.threads[0].placement.device;
        })) {}

  Translation run() {
    if (foreign_ && program_.traits.has_queries) refuse({}, "a Khronos test");
    if (foreign_ && !program_.system_synchronized.empty()) refuse({}, "system-synchronizes-with (ssw)");
    const Vocabulary own = program_.traits.vocabulary;
    if (foreign_ && (has_own_events(own) || (has_own_events(target_) && is_of_gpu(own))))
      refuse({}, fmt::format("a test for {}", name_of(own)),
             fmt::format(": its own model is {}", program_.traits.default_model));
    const bool is_compiled = foreign_ && is_of_cpu(target_);
    // Only a store-exclusive fails for no reason, and x86 has none.
    Translation result{target_, {}, target_ == Vocabulary::C || (is_compiled && target_ != Vocabulary::X86)};
    if (is_compiled) result.notes.emplace_back(note_on_mapping);
    for (const Body& body : program_.bodies) {
      std::vector<InstructionLabels>& events = result.bodies.emplace_back();
      events.reserve(body.code.size());
      for (const Instruction& instruction : body.code) events.push_back(translate(instruction));
    }
    for (const auto& [loss, lines] : losses_)
      result.notes.push_back(fmt::format("{} ({})", loss, list(lines)));
    return result;
  }

 private:
  static std::string list(const std::set<int>& lines) {
    constexpr int shown = 6;
    std::string text = lines.size() == 1 ? "line" : "lines";
    int count = 0;
    for (const int line : lines) {
      if (count == shown) return text + ", ...";
      text += fmt::format("{} {}", count++ == 0 ? "" : ",", line);
    }
    return text;
  }

  [[noreturn]] void refuse(Span span, std::string_view what, std::string_view advice = {}) const {
    throw NotExpressible(program_.source->error(
        span, fmt::format("{} cannot be expressed in the {} vocabulary of this model{}", what,
                          name_of(target_), advice)));
  }

  InstructionLabels translate(const Instruction& instruction) {
    const Span span = instruction.origin.span;
    if (const auto* fence = std::get_if<Fence>(&instruction.operation);
        fence && fence->kind > Fence::Kind::Compiler) {
      if (foreign_) refuse(span, "an operation on the device domain (avdevice, visdevice)");
      const bool available = fence->kind == Fence::Kind::AvailableToDevice;
      return {.first = EventLabel{{available ? Tag::AvailableToDevice : Tag::VisibleFromDevice}}};
    }
    std::optional<OperationShape> shape = shape_of(instruction.operation);
    if (!shape) return {};
    if (is_of_cpu(target_) && !foreign_) return assembly_events(target_, *shape);
    // Vulkan has one device, so several GPUs are its queue families.
    if (target_ == Vocabulary::Vulkan && has_several_gpus_ && shape->mode.scope == Scope::Device)
      shape->mode.scope = Scope::QueueFamily;
    if (foreign_) {
      if (target_ == Vocabulary::Linux && shape->mode.order != Order::Plain)
        refuse(span, "an atomic operation, a mutex or a fence of C or C++");
      if (shape->mode.proxy != Proxy::Generic) refuse(span, "a proxy");
      const Access* const access = access_of(instruction.operation);
      if (access != nullptr && access->reference != 0) refuse(span, "an alias");
    }
    if (foreign_ || program_.traits.says_more_than_its_vocabulary) note_losses(*shape, span);
    return events_in(target_, *shape);
  }

  void note_losses(const OperationShape& shape, Span span) {
    const Mode& mode = shape.mode;
    const auto note = [&](bool applies, std::string_view loss) {
      if (applies) losses_[loss].insert(program_.source->line(span));
    };
    const bool ordering = mode.order != Order::Plain && shape.kind != OperationShape::Kind::Barrier;
    const bool in_c = !is_of_gpu(target_);
    note(target_ == Vocabulary::Vulkan && (mode.order == Order::SeqCst || shape.failure == Order::SeqCst),
         "Vulkan has no sequential consistency: seq_cst is WEAKENED to acquire and release");
    note(in_c && ordering && mode.scope != Scope::System,
         "scopes are dropped: each operation reaches every thread");
    note(!in_c && ordering && fit_scope(mode.scope, target_) > mode.scope,
         "a scope that this model lacks is widened to the next");
    note(target_ != Vocabulary::Vulkan && mode.vulkan.has_value(),
         "storage classes, availability and visibility are dropped");
    note(target_ != Vocabulary::Ptx && mode.non_coherent,
         "a load through the non-coherent cache becomes a plain load");
    note(shape.kind == OperationShape::Kind::Barrier && target_ != Vocabulary::Vulkan &&
             mode.order != Order::AcqRel,
         "a barrier orders all memory, whatever its semantics");
  }

  const Program& program_;
  Vocabulary target_;
  bool foreign_;
  bool has_several_gpus_;
  std::map<std::string_view, std::set<int>> losses_;
};

}  // namespace

Translation translate(const Program& program, Vocabulary vocabulary) {
  return Translator(program, vocabulary).run();
}

}  // namespace fenceline
