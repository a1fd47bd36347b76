// How the languages differ, as far as anything past the parser can tell.

#include "parse/languages.hpp"

#include <array>

namespace fenceline::parse {
namespace {

constexpr std::array every_fence_order = {Order::Acquire, Order::Release, Order::AcqRel, Order::SeqCst};
constexpr std::array only_full_fences = {Order::SeqCst};
constexpr std::array light_and_full_fences = {Order::AcqRel, Order::SeqCst};
constexpr std::array arm_fence_orders = {Order::Acquire, Order::Release, Order::SeqCst};
constexpr std::array vulkan_fence_orders = {Order::Acquire, Order::Release, Order::AcqRel};
/// `smp_rmb()`, `smp_wmb()` and `smp_mb()`.
constexpr std::array linux_fence_orders = {Order::Acquire, Order::Release, Order::SeqCst};

constexpr std::array scopes_of_cuda = {Scope::Workgroup, Scope::Device, Scope::System};
constexpr std::array scopes_of_ptx = {Scope::Workgroup, Scope::Cluster, Scope::Device, Scope::System};
constexpr std::array scopes_of_vulkan = {Scope::Subgroup, Scope::Workgroup, Scope::QueueFamily,
                                         Scope::Device};

constexpr Traits c_traits = {.notation = {.fence_orders = every_fence_order}};

constexpr Traits cpp_traits = {
    .notation = {.fence_orders = every_fence_order,
                 .order_prefix = "std::memory_order_",
                 .has_methods = true},
};

constexpr Traits rust_traits = {
    .forbids_empty_loops = false,
    .notation = {.fence_orders = every_fence_order, .order_prefix = "Ordering::", .has_methods = true},
};

constexpr Traits cuda_traits = {
    .vocabulary = Vocabulary::Ptx,
    .default_model = "ptx",
    .says_more_than_its_vocabulary = true,
    .has_workgroups = true,
    .subgroups = Traits::Subgroups::Known,
    .is_launched = true,
    .scheduler = Scheduler::Obe,
    .workgroup_noun = "block",
    .notation = {.scopes = scopes_of_cuda,
                 .fence_orders = only_full_fences,
                 .fence_scope = Scope::Device,
                 .fence_form = Notation::FenceForm::ScopeInName,
                 .order_prefix = "cuda::memory_order_",
                 .has_methods = true},
};

constexpr Traits glsl_traits = {
    .vocabulary = Vocabulary::Vulkan,
    .default_model = "vulkan",
    .has_workgroups = true,
    .subgroups = Traits::Subgroups::AnySize,
    .is_launched = true,
    .scheduler = Scheduler::Obe,
    .may_run_in_lockstep = true,
    .forbids_empty_loops = false,
    .has_coherent_qualifier = true,
    .notation = {.scopes = scopes_of_vulkan,
                 .fence_orders = vulkan_fence_orders,
                 .fence_scope = Scope::Device,
                 .fence_form = Notation::FenceForm::TakesSemantics,
                 .has_storage_classes = true},
};

constexpr Traits ptx_traits = {
    .vocabulary = Vocabulary::Ptx,
    .default_model = "ptx",
    .has_workgroups = true,
    .forbids_empty_loops = false,
    .workgroup_noun = "CTA",
    .notation = {.layout = Notation::Layout::Columns,
                 .scopes = scopes_of_ptx,
                 .fence_orders = light_and_full_fences,
                 .fence_form = Notation::FenceForm::Mnemonic,
                 .has_alias_fences = true},
};

constexpr Traits vulkan_traits = {
    .vocabulary = Vocabulary::Vulkan,
    .default_model = "vulkan",
    .has_workgroups = true,
    .subgroups = Traits::Subgroups::Known,
    .forbids_empty_loops = false,
    .notation = {.layout = Notation::Layout::Columns,
                 .scopes = scopes_of_vulkan,
                 .fence_orders = vulkan_fence_orders,
                 .fence_scope = Scope::Device,
                 .fence_form = Notation::FenceForm::Mnemonic,
                 .has_storage_classes = true},
};

constexpr Traits khronos_traits = {
    .vocabulary = Vocabulary::Vulkan,
    .default_model = "vulkan",
    .has_workgroups = true,
    .subgroups = Traits::Subgroups::Known,
    .forbids_empty_loops = false,
    .has_queries = true,
};

constexpr Traits assembly_traits(Vocabulary vocabulary, std::string_view model,
                                 std::span<const Order> fence_orders) {
  return {.vocabulary = vocabulary,
          .default_model = model,
          .forbids_empty_loops = false,
          .notation = {.layout = Notation::Layout::Columns,
                       .fence_orders = fence_orders,
                       .fence_form = Notation::FenceForm::CpuInstruction}};
}

constexpr Traits linux_traits = {
    .vocabulary = Vocabulary::Linux,
    .default_model = "linux",
    .forbids_empty_loops = false,
    .control_ends_at_join = true,
    .notation = {.fence_orders = linux_fence_orders, .fence_form = Notation::FenceForm::OrderInName},
};

}  // namespace

Traits traits_of(Language language) {
  // In the order of `Language`.
  constexpr std::array all = {c_traits,
                              cpp_traits,
                              cuda_traits,
                              glsl_traits,
                              ptx_traits,
                              vulkan_traits,
                              khronos_traits,
                              rust_traits,
                              c_traits,
                              glsl_traits,
                              assembly_traits(Vocabulary::X86, "x86", only_full_fences),
                              assembly_traits(Vocabulary::Arm, "arm", arm_fence_orders),
                              assembly_traits(Vocabulary::Riscv, "riscv", every_fence_order),
                              assembly_traits(Vocabulary::Power, "power", light_and_full_fences),
                              linux_traits};
  return all.at(static_cast<std::size_t>(language));
}

}  // namespace fenceline::parse
