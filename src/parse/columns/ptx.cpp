// PTX's memory instructions, as Dartagnan and as the PTX manual spell them.

#include <fmt/format.h>

#include <map>
#include <set>

#include "parse/columns/ptx_forms.hpp"
#include "support/limits.hpp"
#include "vocabulary/warp.hpp"

namespace fenceline::parse {
namespace {

using Kind = OperationSite::Kind;

/// Hints have no effect in the memory model, so a test that is not compiled may have them on any access.
void skip_hints(Mnemonic& mnemonic) {
  for (const char* const hint : {"mmio", "ca", "cg", "cs", "lu", "cv", "wb", "wt"}) mnemonic.take(hint);
  mnemonic.take_all("L1::");
  mnemonic.take_all("L2::");
}

template <Proxy proxy>
void load(Mnemonic& mnemonic, Column& column) {
  skip_hints(mnemonic);
  read_load(mnemonic, column, read_ptx_load_form(mnemonic, proxy));
}

template <Proxy proxy>
void store(Mnemonic& mnemonic, Column& column) {
  skip_hints(mnemonic);
  read_store(mnemonic, column, read_ptx_store_form(mnemonic, proxy));
}

template <Proxy proxy, bool reduction>
void update(Mnemonic& mnemonic, Column& column) {
  skip_hints(mnemonic);
  const auto [form, function] = read_ptx_update_form(mnemonic, proxy, reduction);
  read_update(mnemonic, column, form, function, reduction);
}

void fence(Mnemonic& mnemonic, Column& column) {
  const Mode mode = read_ptx_fence_mode(mnemonic);
  column.emit(Fence{.mode = mode}, Kind::Fence, mnemonic, mode);
}

/// The manual's `N[, threads]`. Barriers count whole warps, and each column stands for one.
Barrier read_counted_barrier(Column& column) {
  Barrier barrier{.members = Barrier::Members::LiveWorkgroup};
  barrier.name = column.read_bounded(0, last_ptx_barrier, "the barrier's number");
  if (!column.tokens().accept(",")) return barrier;
  barrier.members = Barrier::Members::Counted;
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

void check_ptx_barriers(const Program& program) {
  struct Use {
    const Barrier* first;
    std::set<std::size_t> columns;
  };
  std::map<std::pair<int, int>, Use> uses;
  for (const Thread& thread : program.threads) {
    for (const Instruction& instruction : program.bodies[thread.body].code) {
      const auto* barrier = std::get_if<Barrier>(&instruction.operation);
      if (barrier == nullptr) continue;
      Use& use = uses.try_emplace({thread.placement.workgroup, barrier->name}, Use{barrier}).first->second;
      use.columns.insert(thread.body);
      const auto refuse = [&](std::string_view why) {
        throw program.source->error(instruction.origin.span,
                                    fmt::format("barrier {} {}", barrier->name, why));
      };
      const bool is_counted = barrier->members == Barrier::Members::Counted;
      if (barrier->members != use.first->members || (is_counted && barrier->quorum != use.first->quorum))
        refuse("has another form or count elsewhere in this CTA: give each its own number");
      if (is_counted && std::ssize(use.columns) > barrier->quorum)
        refuse("has more warps than its count, which is not supported: give each set its own number");
    }
  }
}

bool read_ptx_instruction(Mnemonic& mnemonic, Column& column) {
  const auto read = mnemonic.take_head(ptx_instructions);
  if (read) (*read)(mnemonic, column);
  return read.has_value();
}

}  // namespace fenceline::parse
