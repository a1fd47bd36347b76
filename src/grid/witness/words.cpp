// The names and the places in a witness of a real program.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "grid/witness/witness.hpp"

namespace fenceline::grid {
namespace {

/// "3", or "(3, 1)": as many as the launch has.
std::string text_of(const machine::Triple& id, const machine::Triple& sides) {
  const std::size_t axes = sides[2] > 1 ? 3 : sides[1] > 1 ? 2 : 1;
  return axes == 1 ? std::to_string(id[0]) : fmt::format("({})", fmt::join(std::span(id).first(axes), ", "));
}

}  // namespace

machine::PlaceId own_place(const Image& image, const std::vector<machine::PlaceId>& stack) {
  const auto found = std::ranges::find_if(stack, [&](machine::PlaceId place) {
    const Frame& frame = image.places[place].frame;
    return (frame.owner == Frame::Owner::User || frame.owner == Frame::Owner::Library) && frame.line != 0;
  });
  return found != stack.end() ? *found : stack.empty() ? machine::no_id : stack.front();
}

const Origin* Witness::origin_of(const Spot& spot) {
  if (subject_.is_litmus) return subject_.gpu.litmus->origins[spot.at];
  const bool is_on_host = state_.threads[spot.thread].is_on_host;
  const Image& image = subject_.image(is_on_host);
  const std::vector<machine::PlaceId> stack = subject_.stack_at(is_on_host, spot.at, spot.path);
  const machine::PlaceId place =
      own_place(image, stack) + (is_on_host ? subject_.gpu.device.places.size() : 0);
  Origin& origin = storage_->origins.emplace_back(Origin{.span = {place, place}});
  for (const machine::PlaceId one : stack) origin.frames.push_back(image.places[one].frame);
  return &origin;
}

std::string Witness::name_of_task(Index id) const {
  const Task& task = state_.tasks[id];
  if (!task.launch) return task.name;
  const auto is_alike = [&](const Task& other) {
    return other.launch && other.launch->kernel == task.launch->kernel;
  };
  const std::string& name = subject_.gpu.kernels[task.launch->kernel].name;
  if (std::ranges::count_if(state_.tasks, is_alike) == 1) return name;
  return fmt::format("launch {} of {}",
                     std::ranges::count_if(std::span(state_.tasks).first(id + 1), is_alike), name);
}

std::string Witness::name_of_thread(Index id) const {
  const Thread& thread = state_.threads[id];
  if (thread.task == none) return "the host";
  if (thread.group == none) return name_of_task(thread.task);
  if (thread.is_copy()) return "the copy by " + name_of_thread(thread.parent);
  const machine::Launch& launch = *state_.tasks[thread.task].launch;
  const machine::Triple& sides = launch.threads;
  const machine::Triple own = {thread.number % sides[0], thread.number / sides[0] % sides[1],
                               thread.number / sides[0] / sides[1]};
  const std::string_view group = subject_.task.lowered.program().traits.workgroup_noun;
  const bool is_only_launch =
      std::ranges::count_if(state_.tasks, [](const Task& task) { return task.launch.has_value(); }) == 1;
  return fmt::format("{} {} of {} {}{}", group == "workgroup" ? "invocation" : "thread", text_of(own, sides),
                     group, text_of(state_.groups[thread.group].id, launch.groups),
                     is_only_launch ? "" : " in " + name_of_task(thread.task));
}

/// Empty if it is nothing that the user has written.
std::string Witness::deed_of(const Event& event) const {
  if (event.kind == Event::Kind::Handover) {
    const Task& task = state_.tasks[event.detail];
    if (task.started_at != event.spot.index + 1)
      return "waits for " + (task.parts > 0 ? name_of_task(event.detail) : "the GPU");
    return task.parts == 0 ? "" : (task.launch ? "launches " : "starts ") + name_of_task(event.detail);
  }
  const std::optional<machine::Builtin> builtin = subject_.facts.builtin_at(event.spot.at);
  if (state_.threads[event.spot.thread].is_copy()) return "";
  if (builtin == machine::Builtin::AwaitCopies) return "waits for a copy";
  if (builtin != machine::Builtin::Meet) return "starts a copy";
  const Image& code = subject_.gpu.device;
  const machine::Collective& collective =
      subject_.gpu.collectives[code.registers[code.transfers[code.code[event.spot.at].other].arguments[0]]];
  return (event.awaited == none ? "arrives at " : "passes ") + collective.noun;
}

void Witness::lay_out_program() {
  TestLayout& layout = storage_->layout;
  const Program& program = subject_.task.lowered.program();
  layout.source = program.source.get();
  layout.vocabulary = subject_.task.model.vocabulary;
  layout.workgroup_noun = program.traits.workgroup_noun;
  for (const Slice::Part& part : slice_.parts) {
    const Thread& thread = state_.threads[part.thread];
    const bool has_start = subject_.gpu.host && thread.task != none;
    layout.threads.push_back(
        {keep(name_of_thread(part.thread)), state_.placement_of(part.thread),
         has_start
             ? origin_of(log_.events[state_.threads[0].events[state_.tasks[thread.task].started_at - 1]].spot)
             : nullptr,
         part.twins});
    if (thread.status == Thread::Status::Meeting)
      layout.threads.back().waits_at = subject_.gpu.collectives[thread.arrival.collective].noun;
    if (thread.status == Thread::Status::Awaiting)
      layout.threads.back().waits_at =
          thread.is_on_host ? "a call that waits for the GPU" : "a wait for its copies";
  }
  for (const Location& location : locations) {
    const Region& region = *state_.memory.find(location.address);
    const std::string name = name_of_bytes(subject_, region, location.address, location.size);
    const fenceline::Cell whole{
        .name = name, .type = {64, false}, .initial = static_cast<Value>(location.initial.bits)};
    storage_->objects.push_back({.name = name,
                                 .cells = {whole},
                                 .size = 8,
                                 .allocated_at = region.birth ? origin_of(*region.birth) : nullptr});
  }
  layout.objects = storage_->objects;
  for (std::size_t id = 0; id < execution.events.size(); ++id) {
    const Execution::Event& event = execution.events[id];
    if (event.kind == Execution::Event::Kind::Barrier && ids[id] != none)
      layout.deeds[id] = deed_of(log_.events[ids[id]]);
    if (!event.is_access()) continue;
    const Location& location = locations[locations_of_[id]];
    const bool is_phased = location.cell < log_.cells.size() && log_.cells[location.cell].is_phased;
    std::string text = is_phased ? fmt::format("phase {}", static_cast<std::uint64_t>(event.value) >> 63U)
                                 : text_of_value(subject_, *state_.memory.find(location.address),
                                                 location.address, location.size, event.value);
    if (!text.empty()) layout.value_texts[{event.address, event.value}] = std::move(text);
  }
}

}  // namespace fenceline::grid
