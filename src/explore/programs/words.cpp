// The search keeps no names and no call stacks of plain accesses. A witness gets them from a traced run.

#include <fmt/format.h>

#include <array>

#include "explore/programs/cpu_judge.hpp"
#include "explore/programs/names.hpp"
#include "explore/programs/rerun.hpp"
#include "explore/programs/storage.hpp"
#include "explore/programs/witness.hpp"

namespace fenceline::explore {
namespace {

using machine::Fault;
using machine::Spot;

/// It asks the evaluator's `hb`, which also has what a guessed read synchronizes with.
class Description final : public machine::Ordering {
 public:
  Description(const State& state, ExecutionBuilder& builder, const BitMatrix& happens_before)
      : state_(state),
        builder_(builder),
        execution_(builder.execution()),
        storage_(storage_of(execution_)),
        happens_before_(happens_before),
        rerun_(state, *this, true),
        names_(state.subject.blueprint->set_up, rerun_.process) {}

  Work run(CpuJudge* cpu) {
    rerun_.take_steps([](Slot) { return true; });
    storage_.layout.source = state_.subject.layout().source;
    for (std::size_t thread = 0; thread < state_.threads.size(); ++thread) describe_thread(thread);
    describe_cells();
    std::vector<Fault> faults = rerun_.process.faults();
    if (cpu != nullptr) cpu->drop_ordered_uses(faults);
    for (const Fault& fault : faults) {
      // A guessed pointer may be to an object that has only been made since.
      if (fault.kind != Fault::Kind::Wild || state_.plan.guesses.empty() ||
          rerun_.process.objects().known(fault.address) == nullptr)
        add_failure(fault);
    }
    return rerun_.work();
  }

  [[nodiscard]] bool is_before(std::size_t thread, std::size_t step, std::size_t second,
                               std::size_t steps) const override {
    const std::size_t first = next_event(thread, step);
    const std::size_t after = next_event(second, steps);
    return first < execution_.threads[thread].end_event && after > execution_.threads[second].first_event &&
           happens_before_.has(first, after - 1);
  }

 private:
  [[nodiscard]] std::size_t next_event(std::size_t thread, std::size_t steps) const {
    const Execution::Thread& own = execution_.threads[thread];
    std::size_t id = own.first_event;
    while (id < own.end_event && state_.graph[builder_.slot_of(id)].step < steps) ++id;
    return id;
  }

  [[nodiscard]] const Frame& frame_of(machine::PlaceId place) const {
    return state_.subject.blueprint->set_up.image.places[place].frame;
  }

  [[nodiscard]] bool are_on_one_line(const Spot& first, const Spot& second) const {
    const machine::PlaceId a = rerun_.process.user_place_at(first);
    const machine::PlaceId b = rerun_.process.user_place_at(second);
    return a != machine::no_id && b != machine::no_id && frame_of(a).line == frame_of(b).line &&
           frame_of(a).file == frame_of(b).file;
  }

  const Origin* origin_of(const machine::Process& process, const Spot& spot) {
    Origin& origin = storage_.add_origin(process, spot);
    for (const machine::PlaceId place : process.stack_at(spot)) origin.frames.push_back(frame_of(place));
    return &origin;
  }
  const Origin* origin_of(const Spot& traced) { return origin_of(rerun_.process, traced); }
  const Origin* origin_of_step(std::size_t thread, std::size_t step) {
    return origin_of(*state_.process, state_.process->spot_of(thread, step));
  }

  static std::string name_of_thread(std::size_t thread) {
    return thread == 0 ? "main" : fmt::format("thread {}", thread);
  }

  void describe_thread(std::size_t index) {
    TestLayout::Thread& named = storage_.layout.threads[index];
    named.name = storage_.keep(name_of_thread(index));
    if (const std::optional<Spot>& start = rerun_.process.starts()[index])
      named.started_at = origin_of(*start);
    Execution::Thread& thread = execution_.threads[index];
    if (thread.place != nullptr) thread.place = origin_of_step(index, state_.threads[index].steps());
    std::size_t id = thread.first_event;
    for (const Slot slot : state_.graph.steps(index)) {
      const Event& event = state_.graph[slot];
      const bool is_chance =
          event.value != 0 && event.op == Opcode::Choose && state_.stop_of(event).is_chance;
      if (is_chance || event.op == Opcode::Fence) {
        execution_.actions.push_back(
            {is_chance ? Execution::Action::Kind::Chance : Execution::Action::Kind::Fence, ThreadId(index),
             origin_of_step(index, event.step), id, is_chance ? id : id + 1,
             id >= thread.first_repeated && id < thread.end_event});
      }
      if (event.is_visible()) execution_.events[id++].origin = origin_of_step(index, event.step);
    }
  }

  void describe_cells() {
    const std::vector<CellId> cells = builder_.cells();
    const std::vector<machine::Claim>& claims = state_.subject.blueprint->cells;
    for (std::size_t index = 0; index < cells.size(); ++index) {
      const machine::Claim& cell = claims[cells[index]];
      Object& object = storage_.objects[index];
      const bool accompanies = machine::is_companion(cell.address);
      const machine::Address address = accompanies ? machine::accompanied_by(cell.address) : cell.address;
      const machine::Body* const body = rerun_.process.objects().known(address);
      const std::optional<std::size_t> thread = owner_of_box(cell.address);
      object.cells[0].name = object.name =
          thread ? name_of_thread(*thread) : names_.of_bytes(body, address, accompanies ? 1 : cell.size);
      if (body != nullptr && body->story.birth) object.allocated_at = origin_of(*body->story.birth);
    }
    for (const Execution::Event& event : execution_.events) {
      if (!event.is_access() || storage_.objects[object_of(event.address)].role != Object::Role::Data)
        continue;
      std::string text =
          names_.of_value(claims[cells[object_of(event.address)]], static_cast<std::uint64_t>(event.value));
      if (!text.empty()) storage_.layout.value_texts[{event.address, event.value}] = std::move(text);
    }
  }

  /// All that can fail there is a call of `std::terminate`, which would not tell the user why.
  [[nodiscard]] bool is_in_drop_of_thread(const Spot& spot) const {
    return std::ranges::any_of(rerun_.process.stack_at(spot), [&](machine::PlaceId place) {
      const std::string& function = frame_of(place).function;
      return function == "std::thread::~thread" || function == "std::thread::operator=";
    });
  }

  [[nodiscard]] std::string reason_of(const Fault& fault) const {
    using enum Fault::Kind;
    const std::string_view verb = fault.size == 0 ? "frees" : fault.writes ? "writes" : "reads";
    const std::string object = fault.body != nullptr ? names_.of_object(*fault.body) : "";
    const std::string bytes =
        fault.size == 0 ? object : names_.of_bytes(fault.body, fault.address, fault.size);
    const bool is_heap = fault.body != nullptr && fault.body->kind == machine::Body::Kind::Heap;
    switch (fault.kind) {
      case Told:
        return is_in_drop_of_thread(fault.spot) ? "destroys a std::thread that is neither joined nor detached"
                                                : fault.text;
      case Null:
        return fmt::format("{} through a null pointer", verb);
      case Wild:
        return fmt::format("{} through a pointer to no object ({:#x})", verb, fault.address);
      case OutOfBounds:
        return fmt::format("{} out of bounds: {} byte{} at offset {} of {}, which has {}", verb, fault.size,
                           fault.size == 1 ? "" : "s",
                           static_cast<std::int64_t>(fault.address - fault.body->start), object,
                           fault.body->size);
      case Misaligned:
        return fmt::format("{} {} atomically, at an address that is no multiple of {}", verb, bytes,
                           fault.size);
      case WritesConstant:
        return fmt::format("writes {}, which is a constant", bytes);
      case AfterDeath:
        return fmt::format("{} {} after {}", verb, bytes, is_heap ? "it was freed" : "its life has ended");
      case UnorderedBirth:
        return fmt::format("{} {}, and nothing orders that after {}", verb, bytes,
                           is_heap ? "its allocation" : "the start of its life");
      case UnorderedDeath:
        return fmt::format("{} {}, and nothing orders that after its use by {}",
                           is_heap ? "frees" : "ends the life of", object,
                           name_of_thread(fault.access.value().thread));
      case DoubleFree:
        return fmt::format("frees {} a second time", object);
      case BadFree:
        return fault.body == nullptr
                   ? "frees a pointer to no object"
                   : fmt::format("frees {}{}", is_heap ? "a pointer into the middle of " : "",
                                 is_heap ? object : object + ", which is not on the heap");
      case MismatchedFree: {
        constexpr std::array makers = {"malloc", "new", "new[]"};
        return fmt::format("uses {} on {}, which is from {}", fault.text, object,
                           makers.at(static_cast<std::size_t>(fault.body->maker)));
      }
      case BadCall:
        return fault.address == 0 ? "calls a null pointer" : "calls through a pointer to no function";
      case Unset:
        break;
    }
    return fault.body == nullptr ? "uses a value that nothing has set"
                                 : fmt::format("uses the value of {}, which nothing has written", bytes);
  }

  void add_failure(const Fault& fault) {
    const Spot& spot = fault.spot;
    Execution::Failure failure{.kind = fault.failure,
                               .thread = ThreadId(spot.thread),
                               .origin = origin_of(spot),
                               .reason = storage_.keep(reason_of(fault)),
                               .next_event = next_event(spot.thread, spot.step)};
    const std::string object = fault.body != nullptr ? names_.of_object(*fault.body) : "the exception";
    const auto relate = [&](std::string_view verb, const std::optional<Spot>& other) {
      const bool is_use = &other == &fault.access && fault.size > 0;
      const std::string what = is_use ? names_.of_bytes(fault.body, fault.address, fault.size) : object;
      if (other)
        failure.related.push_back({storage_.keep(fmt::format("{} {}", verb, what)), ThreadId(other->thread),
                                   origin_of(*other), next_event(other->thread, other->step)});
    };
    using enum Fault::Kind;
    const bool is_heap = fault.body != nullptr && fault.body->kind == machine::Body::Kind::Heap;
    if (fault.kind == UnorderedDeath) relate("uses", fault.access);
    if (fault.kind == AfterDeath || fault.kind == DoubleFree)
      relate(is_heap ? "frees" : "ends the life of", fault.death);
    relate("allocates", fault.birth);
    if (fault.thrown && !are_on_one_line(*fault.thrown, spot)) relate("throws", fault.thrown);
    // The read that is most likely to have led there.
    for (std::size_t id = failure.next_event;
         id-- > execution_.threads[spot.thread].first_event && failure.causes.empty();) {
      const Execution::Event& event = execution_.events[id];
      if (event.is_read() && storage_.objects[object_of(event.address)].role == Object::Role::Data)
        failure.causes = {id};
    }
    execution_.failures.push_back(std::move(failure));
  }

  const State& state_;
  ExecutionBuilder& builder_;
  Execution& execution_;
  Storage& storage_;
  const BitMatrix& happens_before_;
  Rerun rerun_;
  Names names_;
};

}  // namespace

Work describe_program(const State& state, ExecutionBuilder& builder, const BitMatrix& happens_before,
                      CpuJudge* cpu) {
  return Description(state, builder, happens_before).run(cpu);
}

}  // namespace fenceline::explore
