// The functions of `runtime/primitives.h` and `runtime/gpu_primitives.h`.

#include <fmt/format.h>

#include <cstring>

#include "grid/run/machine.hpp"

namespace fenceline::grid {

namespace {

/// Whether some GPU would take the launch.
bool can_run(const machine::Kernel& kernel, const machine::Launch& launch) {
  constexpr machine::Triple most_threads = {1024, 1024, 64};
  constexpr machine::Triple most_groups = {INT32_MAX, UINT16_MAX, UINT16_MAX};
  constexpr std::uint64_t most_in_a_cluster = 16;
  constexpr std::uint64_t most_shared_bytes = std::uint64_t{227} << 10U;
  for (std::size_t axis = 0; axis < most_threads.size(); ++axis) {
    if (launch.threads.at(axis) - 1 >= most_threads.at(axis) ||
        launch.groups.at(axis) - 1 >= most_groups.at(axis) ||
        launch.cluster.at(axis) - 1 >= most_in_a_cluster ||
        launch.groups.at(axis) % launch.cluster.at(axis) != 0)
      return false;
  }
  return machine::volume_of(launch.threads) <= kernel.most_threads &&
         machine::volume_of(launch.cluster) <= most_in_a_cluster &&
         launch.dynamic_shared_bytes <= most_shared_bytes &&
         kernel.cluster.value_or(launch.cluster) == launch.cluster;
}

}  // namespace

bool Machine::run_primitive(std::size_t routine) {
  using enum Primitive;
  const Primitive primitive = subject_.primitive(routine);
  const auto number = [&](std::size_t index) { return use(argument(index)); };
  const auto texts = [&] { return text_at(number(0)) + text_at(number(1)); };
  switch (primitive) {
    case None:
      return refuse(
          fmt::format("'{}' is defined outside the program, and fenceline has no model of it: give its "
                      "source with --with",
                      image_->routines[routine].name));
    case Fail:
      return fail(FailureKind::User, texts());
    case MemoryError:
      return fail(FailureKind::Memory, texts());
    case Refuse:
      return refuse(texts());
    case Discard:
      return stop(Status::Dropped);
    case Exit:
      return stop(Status::Quit);
    case EndThread:
      return end_thread();
    case Choose:
      return give({choose(2).option});
    case ByChance:
      return take_chance();
    case Incomplete:
      state_.gaps.insert(fmt::format("only some of the values of {} were tried", text_at(number(0))));
      return give();
    case Allocate:
      return allocate(number(0), number(1) != 0);
    case New:
      return allocate(number(0), false);
    case Free:
    case Delete:
      return free(number(0)) && give();
    case SizeOf: {
      const Region* const region = state_.memory.find(number(0));
      return give({region != nullptr ? region->size : 0});
    }
    case TryCopy:
    case TryFill: {
      const auto is_done = try_copy(number(0), primitive == TryCopy ? std::optional(number(1)) : std::nullopt,
                                    argument(1), number(2));
      return is_done && give({std::uint64_t{*is_done}});
    }
    case Companion: {
      const auto [known, is_new] = state_.companions.try_emplace(number(0));
      if (is_new)
        known->second = state_.memory.allocate({.reach = by_host, .is_from_host = true, .size = 8})->start;
      return give({known->second});
    }
    case NewThread:
    case Send:
    case Receive:
      return refuse("a program with kernels can have only one host thread");
    case Unwind:
      return unwind() || give();
    default:
      return primitive >= Launch ? run_task_primitive(primitive) : give();
  }
}

bool Machine::run_task_primitive(Primitive primitive) {
  using enum Primitive;
  const auto number = [&](std::size_t index) { return use(argument(index)); };
  const auto task = [&](std::size_t index) { return static_cast<Index>(number(index)) - 1; };
  if (primitive <= Await && self_->task != none)
    return refuse("a function that runs in a stream cannot call CUDA");
  Region* const region = primitive >= SetReach ? state_.memory.find(number(0)) : nullptr;
  switch (primitive) {
    case Launch:
      return launch();
    case Enqueue:
      return give({1 + add_task({.routine = machine::routine_at(number(0)),
                                 .argument = argument(1),
                                 .name = text_at(number(3)),
                                 .after = {task(2)}})});
    case AfterBoth:
      return give({1 + add_task({.after = {task(0), task(1)}})});
    case Await:
      return await_task(task(0));
    case HasAwaited:
      return give({std::uint64_t{task(0) == none || state_.tasks.at(task(0)).awaited_at != none}});
    case DeviceSymbol: {
      const auto found = subject_.gpu.symbols.find(text_at(number(0)));
      return give({found != subject_.gpu.symbols.end() ? found->second : 0});
    }
    case SetReach:
      if (region != nullptr) region->reach = static_cast<std::uint8_t>(number(1));
      return give();
    case ReachOf:
      return give({region != nullptr && region->is_alive ? region->reach : 0U});
    default:
      break;
  }
  const Region* const holder = state_.memory.find(number(1));
  if (region == nullptr || holder == nullptr || holder->variable == nullptr || holder->variable->name.empty())
    return give();
  region->namesake = holder->variable;
  region->namesake_offset = number(1) - holder->start;
  return give();
}

bool Machine::launch() {
  // As `fenceline_grid`.
  struct Grid {
    machine::Triple groups;
    machine::Triple threads;
    machine::Triple cluster;
    std::uint32_t is_cooperative;
    std::uint64_t shared_bytes;
  };
  const auto read = [&](Address address, std::size_t size) {
    const Region* const region = reach(address, size, false);
    return region != nullptr ? std::optional(region->read(address - region->start, size)) : std::nullopt;
  };
  std::array<std::uint64_t, sizeof(Grid) / 8> words{};
  for (std::size_t index = 0; index < words.size(); ++index)
    words.at(index) = use(read(argument(1).bits + 8 * index, 8).value());
  const auto grid = std::bit_cast<Grid>(words);
  const std::vector<machine::Kernel>& kernels = subject_.gpu.kernels;
  const auto kernel = std::ranges::find(kernels, text_at(use(argument(0))), &machine::Kernel::symbol);
  if (kernel == kernels.end()) return give();
  machine::Launch launch{
      static_cast<std::size_t>(kernel - kernels.begin()),
      grid.groups,
      grid.threads,
      grid.cluster[0] != 0 ? grid.cluster : kernel->cluster.value_or(machine::Triple{1, 1, 1}),
      0,
      grid.shared_bytes,
      grid.is_cooperative != 0};
  if (!can_run(*kernel, launch)) return give();
  Region arguments{.kind = Region::Kind::Constant, .reach = by_device, .is_from_host = true};
  for (const machine::Kernel::Parameter& parameter : kernel->parameters)
    arguments.size = std::max(arguments.size, parameter.offset + parameter.size);
  for (std::size_t index = 0; index < kernel->parameters.size(); ++index) {
    const std::optional<Word> pointer = read(use(argument(2)) + 8 * index, 8);
    if (!pointer) return false;
    for (std::uint64_t offset = 0; offset < kernel->parameters[index].size; ++offset) {
      const std::optional<Word> byte = read(use(*pointer) + offset, 1);
      if (!byte) return false;
      arguments.write(kernel->parameters[index].offset + offset, 1, *byte);
    }
  }
  const Region* const copy = state_.memory.allocate(std::move(arguments));
  if (copy == nullptr) return cut("the host allocates too many objects");
  launch.arguments = copy->start;
  return give({1 + add_task({.launch = launch, .after = {static_cast<Index>(use(argument(3))) - 1}})});
}

bool Machine::await_task(Index task) {
  if (task == none) return give();
  if (state_.tasks.at(task).is_done) {
    note_awaited(task);
    return give();
  }
  state_.awaited_task = task;
  return stop_in_call(Status::Awaiting);
}

bool Machine::take_chance() {
  constexpr Index most_chances = 8;
  if (self_->chances == most_chances) {
    state_.gaps.insert(
        fmt::format("the host is told more than {} times that something is not ready", most_chances));
    return give();
  }
  const Index option = choose(2).option;
  self_->chances += option;
  return give({option});
}

/// Returns whether there is a landing pad.
bool Machine::unwind() {
  const auto landing_of = [&](Index at) { return image_->transfers[image_->code[at].other].landing; };
  if (landing_of(self_->at) == machine::no_id &&
      std::ranges::all_of(self_->calls,
                          [&](const Thread::Call& call) { return landing_of(call.from) == machine::no_id; }))
    return false;
  while (landing_of(self_->at) == machine::no_id) pop_call();
  self_->at = landing_of(self_->at);
  return true;
}

std::string Machine::text_at(Address address) {
  constexpr std::size_t longest = 4000;
  const Region* const region = state_.memory.find(address);
  std::string text;
  for (; region != nullptr && address - region->start < region->size && text.size() < longest; ++address) {
    const auto letter = static_cast<char>(region->read(address - region->start, 1).bits);
    if (letter == '\0') break;
    text += letter;
  }
  return text;
}

/// An allocation has the type of the first pointer to its start that has one.
void Machine::note_pointee(Index at, Address address) {
  const machine::TypeId type = subject_.pointee(at);
  if (type == machine::no_id || address >= 2 * machine::shared_bit) return;
  Region* const region = state_.memory.find(address);
  if (region != nullptr && region->kind == Region::Kind::Heap && region->start == address &&
      region->is_from_host && region->type == machine::no_id)
    region->type = type;
}

}  // namespace fenceline::grid
