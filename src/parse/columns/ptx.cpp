// PTX's memory instructions, as Dartagnan and as the PTX manual spell them.

#include "parse/columns/instructions.hpp"
#include "parse/columns/modifiers.hpp"
#include "support/limits.hpp"

namespace fenceline::parse {
namespace {

using Kind = OperationSite::Kind;

constexpr int warp_size = 32;

/// Whether each CTA has its own copy of the state space.
constexpr auto state_spaces = std::to_array<Word<bool>>(
    {{"global", false}, {"shared", true}, {"shared::cta", true}, {"shared::cluster", false}});

/// The manual calls these performance hints, with no effect on the memory model.
constexpr auto cache_operators =
    std::to_array<Word<bool>>({{"ca"}, {"cg"}, {"cs"}, {"lu"}, {"cv"}, {"wb"}, {"wt"}});

/// The modifiers that every access may have, and the end of the mnemonic.
AccessForm finish_form(Mnemonic& mnemonic, const Mode& mode) {
  const AccessForm form{mode, take_type(mnemonic), mnemonic.take(state_spaces).value_or(false)};
  mnemonic.take(cache_operators);
  mnemonic.take_all("L1::");
  mnemonic.take_all("L2::");
  mnemonic.finish();
  return form;
}

/// Of a load or store, whose one order beyond relaxed is `strongest`.
AccessForm read_form(Mnemonic& mnemonic, Proxy proxy, Order strongest) {
  const std::optional<Order> order = mnemonic.take(ptx_orders);
  const Scope scope = mnemonic.take(ptx_scopes).value_or(Scope::None);
  const bool is_volatile = mnemonic.take("volatile");
  mnemonic.take("mmio");
  AccessForm form = finish_form(mnemonic, {order.value_or(Order::Plain), scope, proxy});

  if (is_volatile) {
    if (order || scope != Scope::None)
      mnemonic.refuse("volatile", "takes no order or scope: it is '.relaxed.sys'");
    form.mode = {Order::Relaxed, Scope::System, proxy};
  } else if (form.mode.order > Order::Relaxed && form.mode.order != strongest) {
    mnemonic.refuse(name_of(ptx_orders, form.mode.order),
                    strongest == Order::Acquire ? "is not an order of a load: use '.relaxed' or '.acquire'"
                                                : "is not an order of a store: use '.relaxed' or '.release'");
  } else if (form.mode.order == Order::Plain && scope != Scope::None) {
    mnemonic.refuse(name_of(ptx_scopes, scope), "is a scope, which a weak access cannot have: add an order");
  } else if (form.mode.order != Order::Plain && scope == Scope::None) {
    mnemonic.fail("needs a scope: '.cta', '.cluster', '.gpu' or '.sys'");
  }
  return form;
}

template <Proxy proxy>
void load(Mnemonic& mnemonic, Column& column) {
  const bool constant = proxy == Proxy::Generic && mnemonic.take("const");
  read_load(mnemonic, column, read_form(mnemonic, constant ? Proxy::Constant : proxy, Order::Acquire));
}

template <Proxy proxy>
void store(Mnemonic& mnemonic, Column& column) {
  read_store(mnemonic, column, read_form(mnemonic, proxy, Order::Release));
}

template <Proxy proxy, bool reduction>
void update(Mnemonic& mnemonic, Column& column) {
  const Order order = mnemonic.take(ptx_orders).value_or(Order::Relaxed);
  const Scope scope = mnemonic.take(ptx_scopes).value_or(Scope::Device);
  const std::optional<Function> function = take_update_function(mnemonic);
  const AccessForm form = finish_form(mnemonic, {order, scope, proxy});
  if (order == Order::Plain || order == Order::SeqCst) {
    mnemonic.refuse(name_of(ptx_orders, order),
                    "is not an order of an atomic: use '.relaxed', '.acquire', '.release' or '.acq_rel'");
  }
  if (!function) mnemonic.fail("needs an operation, such as '.add'");
  if (reduction && *function >= Function::Exchange) mnemonic.fail("returns nothing: exchange with 'atom'");
  read_update(mnemonic, column, form, *function, reduction);
}

Mode read_proxy_fence(Mnemonic& mnemonic) {
  const std::optional<Proxy> proxy = mnemonic.take(ptx_proxies);
  mnemonic.finish();
  if (!proxy) mnemonic.fail("needs a proxy: '.alias', '.surface', '.texture' or '.constant'");
  return {.proxy = *proxy};
}

Mode read_memory_fence(Mnemonic& mnemonic) {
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

void fence(Mnemonic& mnemonic, Column& column) {
  const Mode mode = mnemonic.take("proxy") ? read_proxy_fence(mnemonic) : read_memory_fence(mnemonic);
  column.emit(Fence{.mode = mode}, Kind::Fence, mnemonic, mode);
}

/// The manual's `N[, threads]`. Barriers count whole warps, and each column stands for one.
Barrier read_counted_barrier(Column& column) {
  constexpr int last_barrier = 15;
  Barrier barrier;
  barrier.name = column.read_bounded(0, last_barrier, "the barrier's number");
  if (!column.tokens().accept(",")) return barrier;
  const int count = column.read_bounded(warp_size, limits::threads, "the thread count");
  if (count % warp_size != 0)
    column.tokens().fail(column.tokens().previous().span, "the thread count must be a multiple of 32");
  barrier.quorum = count / warp_size;
  return barrier;
}

void barrier(Mnemonic& mnemonic, Column& column) {
  constexpr auto waiting = std::to_array<Word<bool>>({{"sync", true}, {"arrive", false}});
  const bool takes_id = mnemonic.take("cta") && mnemonic.head() == "bar";
  const std::optional<bool> waits = mnemonic.take(waiting);
  mnemonic.take("aligned");
  mnemonic.finish();
  if (!waits) mnemonic.fail("needs '.sync' or '.arrive'");

  Barrier result = takes_id ? read_barrier_operands(column) : read_counted_barrier(column);
  const Mode mode{*waits ? Order::AcqRel : Order::Release, Scope::Workgroup};
  result.waits = *waits;
  result.mode = mode;
  column.emit(std::move(result), Kind::Barrier, mnemonic, mode);
}

constexpr auto ptx_instructions =
    std::to_array<Word<void (*)(Mnemonic&, Column&)>>({{"ld", load<Proxy::Generic>},
                                                       {"st", store<Proxy::Generic>},
                                                       {"atom", update<Proxy::Generic, false>},
                                                       {"red", update<Proxy::Generic, true>},
                                                       {"fence", fence},
                                                       {"membar", fence},
                                                       {"bar", barrier},
                                                       {"barrier", barrier},
                                                       {"suld", load<Proxy::Surface>},
                                                       {"sust", store<Proxy::Surface>},
                                                       {"suatom", update<Proxy::Surface, false>},
                                                       {"sured", update<Proxy::Surface, true>},
                                                       {"tld", load<Proxy::Texture>},
                                                       {"cold", load<Proxy::Constant>}});

}  // namespace

bool read_ptx_instruction(Mnemonic& mnemonic, Column& column) {
  const auto read = mnemonic.take_head(ptx_instructions);
  if (read) (*read)(mnemonic, column);
  return read.has_value();
}

}  // namespace fenceline::parse
