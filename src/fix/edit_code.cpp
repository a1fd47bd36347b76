// A candidate, applied to code. An instruction belongs to the operation that its origin names, so all inlined
// copies change together. Each change here has its twin in the writers, which change the text, and
// tests/fix/edit_code_test.cpp holds the two against each other.

#include "fix/edit_code.hpp"

#include <algorithm>
#include <map>

namespace fenceline::fixes {
namespace {

using Kind = OperationSite::Kind;
using Spelling = OperationSite::Spelling;

struct OperationChange {
  const OperationSite* site;
  Strength wanted;
};

/// What a candidate changes, by the place in the text.
struct CodeChanges {
  std::map<Span, OperationChange> operations;
  /// By `DeclarationSite::word`.
  std::map<Span, Mode> declarations;
  std::map<std::pair<Span, Side>, std::vector<Mode>> fences;
};

CodeChanges changes_of(const std::vector<EditPoint>& points, const Candidate& candidate) {
  CodeChanges changes;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (candidate[i] == 0) continue;
    const Strength& wanted = points[i].alternatives[candidate[i]].strength;
    std::visit(
        Overloaded{[&](const OperationSite* site) {
                     changes.operations[site->whole] = {site, wanted};
                   },
                   [&](const DeclarationSite* site) { changes.declarations[site->word()] = wanted.mode; },
                   [&](const FenceSlot& slot) {
                     changes.fences[{slot.statement->span, slot.side}].push_back(wanted.mode);
                   }},
        points[i].place);
  }
  return changes;
}

/// Only what differs between `typed` and `wanted` is rewritten in the text. The rest may be a parameter,
/// which has another value in each inlined copy, so it stays as it is in `mode`.
void change_mode(Mode& mode, const Mode& typed, const Mode& wanted) {
  if (wanted.scope != typed.scope) mode.scope = wanted.scope;
  const VulkanMode was = typed.vulkan.value_or(VulkanMode{});
  const VulkanMode is = wanted.vulkan.value_or(VulkanMode{});
  // In GLSL these three are one argument.
  const bool changes_order = wanted.order != typed.order || is.make_available != was.make_available ||
                             is.make_visible != was.make_visible;
  if (changes_order) mode.order = wanted.order;
  if (!mode.vulkan) return;
  VulkanMode& vulkan = *mode.vulkan;
  if (changes_order) {
    vulkan.make_available = is.make_available;
    vulkan.make_visible = is.make_visible;
  }
  if (is.semantics != was.semantics) vulkan.semantics = is.semantics;
  if (mode.order <= Order::Relaxed) vulkan.semantics = 0;
  vulkan.non_private = is.non_private;
  vulkan.available = is.available;
  vulkan.visible = is.visible;
}

/// What a compare-exchange of this strength is written to have when it fails.
Mode mode_on_failure(const Strength& strength, Spelling spelling) {
  Mode mode{strength.failure};
  if (spelling != Spelling::Glsl) return mode;
  const VulkanMode success = strength.mode.vulkan.value_or(VulkanMode{});
  mode.vulkan = acquires(mode.order)
                    ? VulkanMode{.semantics = success.semantics, .make_visible = success.make_visible}
                    : VulkanMode{};
  return mode;
}

void change_failure(Update& update, const OperationSite& site, const Strength& wanted) {
  Mode failure = mode_on_failure(wanted, site.spelling);
  if (site.failure_order) {
    Mode actual{.order = update.failure, .vulkan = update.failure_semantics};
    change_mode(actual, mode_on_failure({site.mode, site.failure}, site.spelling), failure);
    failure = actual;
  } else {
    // One typed order stood for both, so both are written anew.
    update.access.mode.order = wanted.mode.order;
  }
  update.failure = failure.order;
  update.failure_semantics = failure.vulkan;
}

Access* access_in(Operation& operation) { return const_cast<Access*>(access_of(operation)); }

/// The mode of the instruction, if it is the site's operation and not other code with the same origin, such
/// as the read of an `atomic_ref`'s own pointer.
Mode* mode_of_site(Operation& operation, const OperationSite& site) {
  if (auto* const fence = std::get_if<Fence>(&operation))
    return site.kind == Kind::Fence ? &fence->mode : nullptr;
  if (auto* const barrier = std::get_if<Barrier>(&operation))
    return site.kind == Kind::Barrier ? &barrier->mode : nullptr;
  Access* const access = access_in(operation);
  if (access == nullptr || (access->mode.order == Order::Plain) != (site.mode.order == Order::Plain))
    return nullptr;
  return &access->mode;
}

void change_operation(Operation& operation, const OperationChange& change) {
  const OperationSite& site = *change.site;
  Mode* const mode = mode_of_site(operation, site);
  if (mode == nullptr) return;
  change_mode(*mode, site.mode, change.wanted.mode);
  auto* const update = std::get_if<Update>(&operation);
  if (update != nullptr && site.kind == Kind::CompareExchange) change_failure(*update, site, change.wanted);
}

void change_declared_mode(Mode& mode, const DeclaredMode& declared, const std::map<Span, Mode>& changes) {
  Scope widest = Scope::None;
  bool non_private = false;
  for (DeclaredMode::Word word : declared.words) {
    if (const auto change = changes.find(word.span); change != changes.end()) {
      word.scope = change->second.scope;
      word.non_private = change->second.vulkan.value_or(VulkanMode{}).non_private;
    }
    widest = std::max(widest, word.scope);
    non_private = non_private || word.non_private;
  }
  if (mode.vulkan) {
    mode = qualified_mode(widest, non_private, declared.is_volatile, mode.vulkan->storage_class != 0);
  } else {
    mode.scope = widest;
  }
}

/// Appends what the instruction becomes: itself with other modes, some fences, or nothing.
void append_edited(Instruction instruction, const Sites& sites, const CodeChanges& changes,
                   std::vector<Instruction>& code) {
  const Span span = instruction.origin.span;
  if (instruction.placeholder) {
    const auto fences = changes.fences.find({span, *instruction.placeholder});
    if (fences == changes.fences.end()) return;
    const std::uint32_t offset = *instruction.placeholder == Side::Before ? span.begin : span.end;
    for (const Mode& mode : fences->second)
      code.push_back({Fence{.mode = mode}, {{offset, offset}, instruction.origin.calls}});
    return;
  }
  const auto change = changes.operations.find(span);
  const bool is_changed = change != changes.operations.end();
  // The guard of a fence has the fence's origin, and goes with it.
  if (is_changed && !change->second.wanted.present) return;
  Operation& operation = code.emplace_back(std::move(instruction)).operation;
  if (is_changed) change_operation(operation, change->second);
  if (Access* const access = access_in(operation); access != nullptr && access->declared) {
    change_declared_mode(access->mode, sites.declared_modes[*access->declared], changes.declarations);
    access->declared.reset();
  }
}

std::vector<Instruction> edited(std::vector<Instruction> typed, const Sites& sites,
                                const CodeChanges& changes) {
  std::vector<Instruction> code;
  code.reserve(typed.size());
  // Where each typed instruction, and the end, has moved to. One that is gone has the place of the next.
  std::vector<std::size_t> moved;
  moved.reserve(typed.size() + 1);
  for (Instruction& instruction : typed) {
    moved.push_back(code.size());
    append_edited(std::move(instruction), sites, changes, code);
  }
  moved.push_back(code.size());
  for (Instruction& instruction : code) {
    if (auto* const jump = std::get_if<Jump>(&instruction.operation)) jump->target = moved[jump->target];
    std::erase_if(instruction.unsequenced,
                  [&](std::size_t earlier) { return moved[earlier] == moved[earlier + 1]; });
    for (std::size_t& earlier : instruction.unsequenced) earlier = moved[earlier];
  }
  return code;
}

}  // namespace

Program edit_code(const Program& editable, const std::vector<EditPoint>& points, const Candidate& candidate) {
  const CodeChanges changes = changes_of(points, candidate);
  Program version = editable;
  for (Body& body : version.bodies) body.code = edited(std::move(body.code), editable.sites, changes);
  version.sites = {};
  return version;
}

}  // namespace fenceline::fixes
