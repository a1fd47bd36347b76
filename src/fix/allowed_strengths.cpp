#include "fix/allowed_strengths.hpp"

#include <algorithm>

namespace fenceline::fixes {
namespace {

using Kind = OperationSite::Kind;
using Spelling = OperationSite::Spelling;

/// Each order of a compare-exchange with the failure orders that are no stronger, as C11 asks.
std::vector<Strength> with_failures(const std::vector<Strength>& strengths, const OperationSite& site) {
  const bool separate = site.spelling != Spelling::Mnemonic && site.spelling != Spelling::CudaIntrinsic;
  std::vector<Strength> result;
  for (Strength strength : strengths) {
    const Order order = strength.mode.order;
    for (const Order failure : {Order::Relaxed, Order::Acquire, Order::SeqCst}) {
      const bool allowed =
          failure == Order::Relaxed || failure == order || (failure == Order::Acquire && acquires(order));
      strength.failure = failure;
      if (separate ? allowed : failure == (acquires(order) ? Order::Acquire : Order::Relaxed))
        result.push_back(strength);
    }
  }
  return result;
}

}  // namespace

AllowedStrengths::AllowedStrengths(const Program& program, Vocabulary vocabulary,
                                   SubgroupScope subgroup_scope)
    : program_(program),
      notation_(program.traits.notation),
      vocabulary_(vocabulary),
      subgroup_scope_(subgroup_scope) {
  const auto note = [&](Proxy proxy) {
    if (proxy != Proxy::Generic && std::ranges::count(proxies_, proxy) == 0) proxies_.push_back(proxy);
  };
  for (const Body& body : program.bodies) {
    for (const Instruction& instruction : body.code) {
      const Access* const access = access_of(instruction.operation);
      if (access == nullptr) continue;
      if (access->mode.vulkan) classes_ |= 1 << access->mode.vulkan->storage_class;
      note(access->mode.proxy);
      if (access->reference != 0 && notation_.has_alias_fences) note(Proxy::Alias);
    }
  }
}

std::vector<Scope> AllowedStrengths::scopes(Scope typed) const {
  if (!is_of_gpu(vocabulary_) || notation_.scopes.empty()) return {typed};
  std::vector<Scope> scopes(notation_.scopes.begin(), notation_.scopes.end());
  if (subgroup_scope_ == SubgroupScope::Withheld && typed != Scope::Subgroup)
    std::erase(scopes, Scope::Subgroup);
  return scopes;
}

std::vector<Order> AllowedStrengths::orders(const OperationSite& site) const {
  using enum Order;
  const bool c_family = site.spelling != Spelling::Mnemonic && site.spelling != Spelling::Glsl;
  if (site.spelling == Spelling::CudaIntrinsic) return {site.mode.order};
  if (site.spelling == Spelling::Mnemonic && site.kind == Kind::Fence && !notation_.has_storage_classes) {
    // The front end reads more orders than `fix` writes, so the typed one may not be in the list.
    std::vector<Order> result = {site.mode.order};
    result.insert(result.end(), notation_.fence_orders.begin(), notation_.fence_orders.end());
    return result;
  }

  std::vector<Order> result;
  if (site.kind != Kind::Fence) result.push_back(site.kind == Kind::Barrier ? Plain : Relaxed);
  if (site.kind != Kind::Store) result.push_back(Acquire);
  if (site.kind != Kind::Load) result.push_back(Release);
  const bool has_both_sides = site.kind != Kind::Load && site.kind != Kind::Store;
  // There is no name for acq_rel, nor for a load or a store that is fully ordered.
  const bool is_in_name = notation_.has_orders_in_names();
  if (has_both_sides && !is_in_name) result.push_back(AcqRel);
  if (is_in_name ? has_both_sides : c_family) result.push_back(SeqCst);
  return result;
}

void AllowedStrengths::add_semantics(Mode mode, std::vector<Strength>& strengths) const {
  const VulkanMode typed = mode.vulkan.value_or(VulkanMode{});
  VulkanMode& vulkan = mode.vulkan.emplace(typed);
  const auto add = [&](int semantics, bool make_available, bool make_visible) {
    vulkan.semantics = semantics;
    vulkan.make_available = make_available && releases(mode.order);
    vulkan.make_visible = make_visible && acquires(mode.order);
    strengths.push_back({mode});
  };
  if (mode.order <= Order::Relaxed) return add(0, false, false);
  const int all = classes_ | typed.semantics;
  // An order must name a storage class, and a test that accesses no memory has none.
  if (all == 0) return;
  if (vocabulary_ != Vocabulary::Vulkan) {
    const bool fresh = typed.semantics == 0;
    return add(fresh ? classes_ : typed.semantics, fresh || typed.make_available,
               fresh || typed.make_visible);
  }
  for (int semantics = all; semantics != 0; semantics = (semantics - 1) & all) {
    for (const bool make_available : {false, true}) {
      for (const bool make_visible : {false, true}) add(semantics, make_available, make_visible);
    }
  }
}

std::vector<Strength> AllowedStrengths::ordered(const Mode& typed, const std::vector<Order>& orders,
                                                const std::vector<Scope>& scopes) const {
  std::vector<Strength> strengths;
  Mode mode = typed;
  for (const Order order : orders) {
    for (const Scope scope : scopes) {
      mode.order = order;
      mode.scope = scope;
      if (mode.vulkan) {
        add_semantics(mode, strengths);
      } else {
        strengths.push_back({mode});
      }
    }
  }
  return strengths;
}

std::vector<Strength> AllowedStrengths::of_plain(const Mode& typed, bool reads, bool writes) const {
  if (!typed.vulkan || vocabulary_ != Vocabulary::Vulkan) return {};
  const std::uint8_t storage_class = typed.vulkan->storage_class;
  std::vector<Strength> strengths = {
      {{.vulkan = VulkanMode{storage_class}}},
      {{.vulkan = VulkanMode{.storage_class = storage_class, .non_private = true}}}};
  const VulkanMode coherent{.storage_class = storage_class, .available = writes, .visible = reads};
  for (const Scope scope : scopes(typed.scope)) strengths.push_back({{.scope = scope, .vulkan = coherent}});
  return strengths;
}

std::vector<Strength> AllowedStrengths::of_operation(const OperationSite& site) const {
  const Mode& mode = site.mode;
  if (site.kind == Kind::Barrier && !mode.vulkan) return {};
  // A fence that has no order, such as a proxy's, can only go.
  if (site.kind == Kind::Fence && site.spelling == Spelling::Mnemonic && mode.order == Order::Plain)
    return {{.present = false}};
  // A plain access stays plain: whether a variable is atomic is part of the design.
  if (mode.order == Order::Plain && site.kind <= Kind::Store)
    return of_plain(mode, site.kind == Kind::Load, site.kind == Kind::Store);

  const bool has_own_scope = site.scope || site.spelling >= Spelling::CudaIntrinsic;
  std::vector<Strength> strengths =
      ordered(mode, orders(site), has_own_scope ? scopes(mode.scope) : std::vector{mode.scope});
  if (site.kind == Kind::CompareExchange) strengths = with_failures(strengths, site);
  if (site.kind == Kind::Fence) strengths.push_back({.present = false});
  return strengths;
}

std::vector<Strength> AllowedStrengths::of_declaration(const DeclarationSite& site) const {
  const Mode& mode = site.mode;
  if (!mode.vulkan && site.qualifier) return ordered(mode, {mode.order}, scopes(mode.scope));
  const bool in_buffer = mode.vulkan && mode.vulkan->storage_class == 0;
  const bool is_volatile = site.qualifier && program_.source->text(*site.qualifier) == "volatile";
  return in_buffer && !is_volatile ? of_plain(mode, true, true) : std::vector<Strength>{};
}

std::vector<std::vector<Strength>> AllowedStrengths::of_new_fences() const {
  // A fence of C means nothing to the kernel's model.
  if (vocabulary_ == Vocabulary::Linux && program_.traits.vocabulary != vocabulary_) return {};
  Mode fence;
  if (notation_.has_storage_classes) fence.vulkan.emplace();
  const std::vector<Order> orders(notation_.fence_orders.begin(), notation_.fence_orders.end());
  // Data leaves the surface proxy before it is ordered, and enters the read-only proxies afterwards.
  std::vector<std::vector<Strength>> kinds;
  for (const Proxy proxy : {Proxy::Surface, Proxy::Generic, Proxy::Alias, Proxy::Texture, Proxy::Constant}) {
    if (proxy == Proxy::Generic) kinds.push_back(ordered(fence, orders, scopes(notation_.fence_scope)));
    if (std::ranges::count(proxies_, proxy) != 0) kinds.push_back({{{.proxy = proxy}}});
  }
  return kinds;
}

}  // namespace fenceline::fixes
