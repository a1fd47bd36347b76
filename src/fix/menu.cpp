#include "fix/menu.hpp"

#include <algorithm>

namespace fenceline::repair {
namespace {

using Kind = OperationSite::Kind;
using Spelling = OperationSite::Spelling;

/// Each order of a compare-exchange with the failure orders that are no stronger, as C11 asks.
std::vector<Setting> with_failures(const std::vector<Setting>& settings, const OperationSite& site) {
  const bool separate = site.spelling != Spelling::Mnemonic && site.spelling != Spelling::CudaIntrinsic;
  std::vector<Setting> result;
  for (Setting setting : settings) {
    const Order order = setting.mode.order;
    for (const Order failure : {Order::Relaxed, Order::Acquire, Order::SeqCst}) {
      const bool allowed =
          failure == Order::Relaxed || failure == order || (failure == Order::Acquire && acquires(order));
      setting.failure = failure;
      if (separate ? allowed : failure == (acquires(order) ? Order::Acquire : Order::Relaxed))
        result.push_back(setting);
    }
  }
  return result;
}

}  // namespace

Menu::Menu(const Program& program, Vocabulary vocabulary, bool offers_subgroup)
    : program_(program),
      sees_scopes_(vocabulary != Vocabulary::C),
      sees_classes_(vocabulary == Vocabulary::Vulkan),
      offers_subgroup_(offers_subgroup) {
  const auto note = [&](Proxy proxy) {
    if (proxy != Proxy::Generic && std::ranges::count(proxies_, proxy) == 0) proxies_.push_back(proxy);
  };
  for (const Body& body : program.bodies) {
    for (const Instruction& instruction : body.code) {
      const Access* const access = access_of(instruction.operation);
      if (access == nullptr) continue;
      if (access->mode.vulkan) classes_ |= 1 << access->mode.vulkan->storage_class;
      note(access->mode.proxy);
      if (access->reference != 0 && program.language == Language::Ptx) note(Proxy::Alias);
    }
  }
}

std::vector<Scope> Menu::scopes(Scope typed) const {
  using enum Scope;
  if (!sees_scopes_ || program_.language == Language::C || program_.language == Language::Cpp) return {typed};
  if (program_.language == Language::Cuda) return {Workgroup, Device, System};
  if (program_.language == Language::Ptx) return {Workgroup, Cluster, Device, System};
  if (!offers_subgroup_ && typed != Subgroup) return {Workgroup, QueueFamily, Device};
  return {Subgroup, Workgroup, QueueFamily, Device};
}

std::vector<Order> Menu::orders(const OperationSite& site) const {
  using enum Order;
  const bool c_family = site.spelling != Spelling::Mnemonic && site.spelling != Spelling::Glsl;
  const bool ptx_fence = program_.language == Language::Ptx && site.kind == Kind::Fence;
  if (site.spelling == Spelling::CudaIntrinsic) return {site.mode.order};
  if (ptx_fence) return {site.mode.order, AcqRel, SeqCst};

  std::vector<Order> result;
  if (site.kind != Kind::Fence) result.push_back(site.kind == Kind::Barrier ? Plain : Relaxed);
  if (site.kind != Kind::Store) result.push_back(Acquire);
  if (site.kind != Kind::Load) result.push_back(Release);
  if (site.kind != Kind::Load && site.kind != Kind::Store) result.push_back(AcqRel);
  if (c_family) result.push_back(SeqCst);
  return result;
}

void Menu::add_semantics(Mode mode, std::vector<Setting>& settings) const {
  const VulkanMode typed = mode.vulkan.value_or(VulkanMode{});
  VulkanMode& vulkan = mode.vulkan.emplace(typed);
  const auto add = [&](int semantics, bool make_available, bool make_visible) {
    vulkan.semantics = semantics;
    vulkan.make_available = make_available && releases(mode.order);
    vulkan.make_visible = make_visible && acquires(mode.order);
    settings.push_back({mode});
  };
  if (mode.order <= Order::Relaxed) return add(0, false, false);
  if (!sees_classes_) {
    const bool fresh = typed.semantics == 0;
    return add(fresh ? classes_ : typed.semantics, fresh || typed.make_available,
               fresh || typed.make_visible);
  }
  const int all = classes_ | typed.semantics;
  for (int semantics = all; semantics != 0; semantics = (semantics - 1) & all) {
    for (const bool make_available : {false, true}) {
      for (const bool make_visible : {false, true}) add(semantics, make_available, make_visible);
    }
  }
}

std::vector<Setting> Menu::ordered(const Mode& typed, const std::vector<Order>& orders,
                                   const std::vector<Scope>& scopes) const {
  std::vector<Setting> settings;
  Mode mode = typed;
  for (const Order order : orders) {
    for (const Scope scope : scopes) {
      mode.order = order;
      mode.scope = scope;
      if (mode.vulkan) {
        add_semantics(mode, settings);
      } else {
        settings.push_back({mode});
      }
    }
  }
  return settings;
}

std::vector<Setting> Menu::of_plain(const Mode& typed, bool reads, bool writes) const {
  if (!typed.vulkan || !sees_classes_) return {};
  const std::uint8_t storage_class = typed.vulkan->storage_class;
  std::vector<Setting> settings = {
      {{.vulkan = VulkanMode{storage_class}}},
      {{.vulkan = VulkanMode{.storage_class = storage_class, .non_private = true}}}};
  const VulkanMode coherent{.storage_class = storage_class, .available = writes, .visible = reads};
  for (const Scope scope : scopes(typed.scope)) settings.push_back({{.scope = scope, .vulkan = coherent}});
  return settings;
}

std::vector<Setting> Menu::of_operation(const OperationSite& site) const {
  const Mode& mode = site.mode;
  if (site.kind == Kind::Barrier && !mode.vulkan) return {};
  if (site.kind == Kind::Fence && mode.proxy != Proxy::Generic) return {{.present = false}};
  // A plain access stays plain: whether a variable is atomic is part of the design.
  if (mode.order == Order::Plain && site.kind <= Kind::Store)
    return of_plain(mode, site.kind == Kind::Load, site.kind == Kind::Store);

  const bool has_own_scope = site.scope || site.spelling >= Spelling::CudaIntrinsic;
  std::vector<Setting> settings =
      ordered(mode, orders(site), has_own_scope ? scopes(mode.scope) : std::vector{mode.scope});
  if (site.kind == Kind::CompareExchange) settings = with_failures(settings, site);
  if (site.kind == Kind::Fence) settings.push_back({.present = false});
  return settings;
}

std::vector<Setting> Menu::of_declaration(const DeclarationSite& site) const {
  const Mode& mode = site.mode;
  if (program_.language == Language::Cuda && site.qualifier)
    return ordered(mode, {mode.order}, scopes(mode.scope));
  const bool in_buffer = mode.vulkan && mode.vulkan->storage_class == 0;
  const bool is_volatile = site.qualifier && program_.source->text(*site.qualifier) == "volatile";
  return in_buffer && !is_volatile ? of_plain(mode, true, true) : std::vector<Setting>{};
}

std::vector<std::vector<Setting>> Menu::of_new_fences() const {
  using enum Order;
  switch (program_.language) {
    case Language::C:
    case Language::Cpp:
      return {ordered({}, {Acquire, Release, AcqRel, SeqCst}, {Scope::System})};
    case Language::Cuda:
      return {ordered({}, {SeqCst}, scopes(Scope::Device))};
    case Language::Ptx:
      break;
    default:
      return {ordered({.vulkan = VulkanMode{}}, {Acquire, Release, AcqRel}, scopes(Scope::Device))};
  }
  // Data leaves the surface proxy before it is ordered, and enters the read-only proxies afterwards.
  std::vector<std::vector<Setting>> kinds;
  for (const Proxy proxy : {Proxy::Surface, Proxy::Generic, Proxy::Alias, Proxy::Texture, Proxy::Constant}) {
    if (proxy == Proxy::Generic) kinds.push_back(ordered({}, {AcqRel, SeqCst}, scopes(Scope::System)));
    if (std::ranges::count(proxies_, proxy) != 0) kinds.push_back({{{.proxy = proxy}}});
  }
  return kinds;
}

}  // namespace fenceline::repair
