#pragma once

#include "parse/columns/mnemonic.hpp"
#include "vocabulary/mode.hpp"

namespace fenceline::parse {

// How the assembly languages spell orders and scopes. The first name of each is the one to write.

inline constexpr auto ptx_orders = std::to_array<Word<Order>>({{"weak", Order::Plain},
                                                               {"relaxed", Order::Relaxed},
                                                               {"acquire", Order::Acquire},
                                                               {"release", Order::Release},
                                                               {"acq_rel", Order::AcqRel},
                                                               {"sc", Order::SeqCst}});

inline constexpr auto ptx_scopes = std::to_array<Word<Scope>>(
    {{"cta", Scope::Workgroup}, {"cluster", Scope::Cluster}, {"gpu", Scope::Device}, {"sys", Scope::System}});

inline constexpr auto ptx_membar_scopes =
    std::to_array<Word<Scope>>({{"cta", Scope::Workgroup}, {"gl", Scope::Device}, {"sys", Scope::System}});

inline constexpr auto ptx_proxies = std::to_array<Word<Proxy>>({{"alias", Proxy::Alias},
                                                                {"surface", Proxy::Surface},
                                                                {"texture", Proxy::Texture},
                                                                {"constant", Proxy::Constant}});

inline constexpr auto vulkan_orders = std::to_array<Word<Order>>(
    {{"acq", Order::Acquire}, {"rel", Order::Release}, {"acq_rel", Order::AcqRel}});

/// Dartagnan's names, then Khronos's.
inline constexpr auto vulkan_scopes = std::to_array<Word<Scope>>({{"sg", Scope::Subgroup},
                                                                  {"wg", Scope::Workgroup},
                                                                  {"qf", Scope::QueueFamily},
                                                                  {"dv", Scope::Device},
                                                                  {"scopesg", Scope::Subgroup},
                                                                  {"scopewg", Scope::Workgroup},
                                                                  {"scopeqf", Scope::QueueFamily},
                                                                  {"scopedev", Scope::Device}});

inline constexpr auto vulkan_storage_classes =
    std::to_array<Word<std::uint8_t>>({{"sc0", 0}, {"sc1", 1}, {"sc2", 2}, {"sc3", 3}});

/// Each with its bit of `VulkanMode::semantics`.
inline constexpr auto vulkan_semantics =
    std::to_array<Word<std::uint8_t>>({{"semsc0", 1}, {"semsc1", 2}, {"semsc2", 4}, {"semsc3", 8}});

enum class VulkanOperation : std::uint8_t { Load, Store, Update, MemoryBarrier, ControlBarrier };

/// Takes the last modifiers of a Vulkan or Khronos instruction, and refuses those that make no sense on it.
Mode finish_vulkan_mode(Mnemonic& mnemonic, VulkanOperation operation);

}  // namespace fenceline::parse
