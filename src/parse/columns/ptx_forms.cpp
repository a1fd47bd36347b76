#include "parse/columns/ptx_forms.hpp"

#include "parse/columns/modifiers.hpp"

namespace fenceline::parse {
namespace {

/// Each state space, with the group of threads that has its own copy of it.
constexpr auto state_spaces = std::to_array<Word<Scope>>({{"global", Scope::None},
                                                          {"shared", Scope::Workgroup},
                                                          {"shared::cta", Scope::Workgroup},
                                                          {"shared::cluster", Scope::Cluster}});

// The manual says that no hint has any effect on the memory model.
constexpr auto load_hints = std::to_array<Word<bool>>({{"ca"}, {"cg"}, {"cs"}, {"lu"}, {"cv"}});
constexpr auto store_hints = std::to_array<Word<bool>>({{"wb"}, {"cg"}, {"cs"}, {"wt"}});
constexpr auto eviction_hints = std::to_array<Word<bool>>({{"L1::evict_normal"},
                                                           {"L1::evict_unchanged"},
                                                           {"L1::evict_first"},
                                                           {"L1::evict_last"},
                                                           {"L1::no_allocate"}});
constexpr auto prefetch_hints = std::to_array<Word<bool>>({{"L2::64B"}, {"L2::128B"}, {"L2::256B"}});

/// The modifiers that every access may have, and the end of the mnemonic.
AccessForm finish_form(Mnemonic& mnemonic, const Mode& mode) {
  const AccessForm form{mode, take_type(mnemonic), mnemonic.take(state_spaces).value_or(Scope::None)};
  mnemonic.finish();
  return form;
}

void check_order(const Mnemonic& mnemonic, const Mode& mode, Order strongest) {
  if (mode.order > Order::Relaxed && mode.order != strongest) {
    mnemonic.refuse(name_of(ptx_orders, mode.order),
                    strongest == Order::Acquire ? "is not an order of a load: use '.relaxed' or '.acquire'"
                                                : "is not an order of a store: use '.relaxed' or '.release'");
  }
  if (mode.order == Order::Plain && mode.scope != Scope::None)
    mnemonic.refuse(name_of(ptx_scopes, mode.scope),
                    "is a scope, which a weak access cannot have: add an order");
  if (mode.order != Order::Plain && mode.scope == Scope::None)
    mnemonic.fail("needs a scope: '.cta', '.cluster', '.gpu' or '.sys'");
}

/// Reads the modifiers of a load or a store. `strongest` is the one order beyond relaxed that it may have.
AccessForm read_form(Mnemonic& mnemonic, Proxy proxy, Order strongest) {
  const std::optional<Order> order = mnemonic.take(ptx_orders);
  const Scope scope = mnemonic.take(ptx_scopes).value_or(Scope::None);
  const bool is_volatile = mnemonic.take("volatile");
  const bool is_mmio = mnemonic.take("mmio");
  const bool has_cache_operator =
      (strongest == Order::Acquire ? mnemonic.take(load_hints) : mnemonic.take(store_hints)).has_value();
  const bool has_eviction_hint = mnemonic.take(eviction_hints).has_value();
  AccessForm form = finish_form(mnemonic, {order.value_or(Order::Plain), scope, proxy});

  if (is_mmio && (order != Order::Relaxed || scope != Scope::System || form.shared_within != Scope::None))
    mnemonic.refuse("mmio", "needs '.relaxed.sys', in global memory");
  if (is_volatile && (order || scope != Scope::None))
    mnemonic.refuse("volatile", "takes no order or scope: it is '.relaxed.sys'");
  if (is_volatile) form.mode = {Order::Relaxed, Scope::System, proxy};
  check_order(mnemonic, form.mode, strongest);
  if (has_cache_operator && form.mode.order != Order::Plain)
    mnemonic.fail("has a cache operator, which only a weak access can have");
  if (has_eviction_hint && (has_cache_operator || is_volatile || is_mmio))
    mnemonic.fail("has an '.L1::' hint, which cannot stand with a cache operator, '.volatile' or '.mmio'");
  return form;
}

Mode read_proxy_fence(Mnemonic& mnemonic) {
  const std::optional<Proxy> proxy = mnemonic.take(ptx_proxies);
  mnemonic.finish();
  if (!proxy) mnemonic.fail("needs a proxy: '.alias', '.surface', '.texture' or '.constant'");
  return {.proxy = *proxy};
}

}  // namespace

AccessForm read_ptx_load_form(Mnemonic& mnemonic, Proxy proxy) {
  const bool is_constant = proxy == Proxy::Generic && mnemonic.take("const");
  const bool non_coherent = proxy == Proxy::Generic && mnemonic.take("nc");
  mnemonic.take(prefetch_hints);
  AccessForm form = read_form(mnemonic, is_constant ? Proxy::Constant : proxy, Order::Acquire);
  if (is_constant &&
      (form.mode.order != Order::Plain || mnemonic.has("global") || form.shared_within != Scope::None))
    mnemonic.refuse("const", "is a state space of its own, whose loads are weak");
  if (non_coherent && (!mnemonic.has("global") || form.mode.order != Order::Plain || mnemonic.has("weak") ||
                       mnemonic.has("lu") || mnemonic.has("cv")))
    mnemonic.refuse("nc", "needs '.global', and takes no order, '.lu' or '.cv'");
  form.mode.non_coherent = non_coherent;
  return form;
}

AccessForm read_ptx_store_form(Mnemonic& mnemonic, Proxy proxy) {
  return read_form(mnemonic, proxy, Order::Release);
}

std::pair<AccessForm, Function> read_ptx_update_form(Mnemonic& mnemonic, Proxy proxy, bool is_reduction) {
  const Order order = mnemonic.take(ptx_orders).value_or(Order::Relaxed);
  const Scope scope = mnemonic.take(ptx_scopes).value_or(Scope::Device);
  const std::optional<Function> function = take_update_function(mnemonic);
  const AccessForm form = finish_form(mnemonic, {order, scope, proxy});
  if (order == Order::Plain || order == Order::SeqCst) {
    mnemonic.refuse(name_of(ptx_orders, order),
                    "is not an order of an atomic: use '.relaxed', '.acquire', '.release' or '.acq_rel'");
  }
  if (!function) mnemonic.fail("needs an operation, such as '.add'");
  if (is_reduction && *function >= Function::Exchange) mnemonic.fail("returns nothing: exchange with 'atom'");
  return {form, *function};
}

Mode read_ptx_fence_mode(Mnemonic& mnemonic) {
  if (mnemonic.take("proxy")) return read_proxy_fence(mnemonic);
  const bool membar = mnemonic.head() == "membar";
  const Order order = membar ? Order::SeqCst : mnemonic.take(ptx_orders).value_or(Order::AcqRel);
  std::optional<Scope> scope = membar ? mnemonic.take(ptx_membar_scopes) : std::nullopt;
  if (!scope) scope = mnemonic.take(ptx_scopes);
  mnemonic.finish();
  if (order <= Order::Relaxed)
    mnemonic.refuse(name_of(ptx_orders, order), "is not an order of a fence: use '.acq_rel' or '.sc'");
  if (!scope)
    mnemonic.fail(membar ? "needs a level: '.cta', '.gl' or '.sys'" : "needs a scope, such as '.gpu'");
  return {order, *scope};
}

}  // namespace fenceline::parse
