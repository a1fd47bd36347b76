#include "parse/clike/translate/threads.hpp"

#include <fenceline/suggest.hpp>

#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/constants.hpp"
#include "support/limits.hpp"

namespace fenceline::parse::clike {
namespace {

using Extent = Coordinates::Extent;

/// A thread's groups as the test numbers them, narrowest first. Each number counts within the wider groups.
enum Level : std::uint8_t { subgroup, workgroup, cluster, queue_family, device };
using Address = std::array<Value, 5>;
constexpr Value unset = -1;
/// Workgroups that the test does not number come after those that it does.
constexpr Value first_own_workgroup = Value{1} << 32;

struct LevelName {
  std::string_view name;
  Level level;
};
constexpr auto level_names = std::to_array<LevelName>({
    {"sg", subgroup},
    {"warp", subgroup},
    {"cta", workgroup},
    {"wg", workgroup},
    {"block", workgroup},
    {"cluster", cluster},
    {"qf", queue_family},
    {"gpu", device},
});

Value volume(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }

class Placer {
 public:
  explicit Placer(Context& context) : context_(context), threads_(context.program.threads) {}

  void add(const Declaration& syntax) {
    const std::size_t first = threads_.size();
    if (syntax.kind == Declaration::Kind::Thread) add_one(syntax);
    if (syntax.kind == Declaration::Kind::Threads) add_several(syntax);
    if (syntax.kind == Declaration::Kind::Launch) add_launch(syntax);
    if (threads_.size() > first) groups_.push_back({&syntax, first, threads_.size() - first});
  }

  std::vector<ThreadGroup> finish() {
    const std::vector<int> subgroups = number(subgroup);
    const std::vector<int> workgroups = number(workgroup);
    const std::vector<int> clusters = number(cluster);
    const std::vector<int> families = number(queue_family);
    const std::vector<int> devices = number(device);
    std::map<int, Value> sizes;
    for (std::size_t t = 0; t < threads_.size(); ++t) {
      threads_[t].placement = {workgroups[t], clusters[t], families[t], devices[t]};
      if (addresses_[t][subgroup] != unset) threads_[t].placement.subgroup = subgroups[t];
      context_.threads[t].in_group = sizes[workgroups[t]]++;
    }
    for (const ThreadGroup& group : groups_) {
      if (group.syntax->kind == Declaration::Kind::Launch) continue;
      for (std::size_t t = group.first; t < group.first + group.count; ++t) {
        context_.threads[t].group = workgroups[t];
        context_.threads[t].group_size[0] = sizes[workgroups[t]];
        context_.threads[t].groups[0] = std::ssize(sizes);
        context_.threads[t].group_size = shaped(context_.threads[t].group_size, context_.local_size_span);
      }
    }
    return std::move(groups_);
  }

 private:
  [[nodiscard]] Address own_workgroup() const {
    return {unset, first_own_workgroup + std::ssize(threads_), unset};
  }

  void add_thread(std::string name, const Address& address, Coordinates coordinates = {}) {
    coordinates.number = std::ssize(threads_);
    threads_.push_back({std::move(name), groups_.size()});
    addresses_.push_back(address);
    context_.threads.push_back(coordinates);
  }

  void check_room(Value count, Span span) const {
    if (std::ssize(threads_) + count > static_cast<Value>(limits::threads)) {
      context_.fail(
          span,
          "this makes more threads than the limit of {}: shrink it, since most faults show with two or three",
          limits::threads);
    }
  }

  void add_one(const Declaration& syntax) {
    std::string name = fmt::format("P{}", threads_.size());
    if (syntax.name.last != name)
      context_.fail(syntax.name.span, "expected {}: threads are numbered in order, from 0", name);
    check_room(1, syntax.name.span);
    Address address = own_workgroup();
    for (const Node& part : syntax.arguments) {
      const LevelName* level = find_row(level_names, part.name.last);
      if (level == nullptr) {
        std::vector<std::string> names;
        add_names(level_names, names);
        context_.fail(part.span, "unknown level '{}'{}", part.name.last, suggest(part.name.last, names));
      }
      address[level->level] = part.operands[0].value;
    }
    add_thread(std::move(name), address);
  }

  Value size(const Node& node) {
    const Value count = constant(context_, node);
    if (count < 1) context_.fail(node.span, "this must be at least 1");
    check_room(std::min(count, first_own_workgroup), node.span);
    return count;
  }

  void add_several(const Declaration& syntax) {
    if (syntax.arguments.size() != 1) context_.fail(syntax.name.span, "expected 'threads(COUNT)'");
    for (Value left = size(syntax.arguments[0]); left > 0; --left) {
      add_thread(fmt::format("P{}", threads_.size()), own_workgroup());
    }
  }

  /// `n`, or `dim3(x, y, z)`.
  Extent extent(const Node& node) {
    const bool is_vector =
        node.kind == Node::Kind::Call && is_one_of(node.operands[0].name.last, {"dim3", "uvec3"});
    const std::span<const Node> parts =
        is_vector ? std::span(node.operands[1].operands) : std::span(&node, 1);
    Extent result{1, 1, 1};
    if (parts.size() > result.size()) context_.fail(node.span, "a launch has at most three dimensions");
    for (std::size_t i = 0; i < parts.size(); ++i) result[i] = size(parts[i]);
    return result;
  }

  /// A workgroup's size, in the shape that the shader's `local_size` gives it.
  [[nodiscard]] Extent shaped(const Extent& size, Span span) const {
    if (!context_.local_size) return size;
    Extent wanted = *context_.local_size;
    const bool is_flat = size[1] * size[2] == 1;
    // An axis that a specialization constant gives is as long as the test says.
    const bool has_open_axis = std::ranges::count(wanted, 0) > 0;
    for (std::size_t axis = 0; axis < wanted.size(); ++axis) {
      if (wanted[axis] == 0) wanted[axis] = size[axis];
    }
    if (wanted == size || (is_flat && !has_open_axis && volume(wanted) == size[0])) return wanted;
    context_.fail(
        span,
        "the shader's local size is {} by {} by {}, but the test's workgroups have {} invocations: make them "
        "agree",
        wanted[0], wanted[1], wanted[2],
        is_flat ? std::to_string(size[0]) : fmt::format("{} by {} by {}", size[0], size[1], size[2]));
  }

  void add_launch(const Declaration& syntax) {
    const Span span = syntax.name.span;
    if (std::exchange(has_launch_, true)) {
      context_.fail(span, "a second launch in one test is not supported: check each on its own");
    }
    if (syntax.arguments.size() != 2)
      context_.fail(span, "a launch takes two sizes: the groups, and the threads of each");
    Coordinates coordinates;
    coordinates.groups = extent(syntax.arguments[0]);
    coordinates.group_size = shaped(extent(syntax.arguments[1]), syntax.arguments[1].span);
    check_room(volume(coordinates.groups) * volume(coordinates.group_size), span);
    const bool is_glsl = context_.is(Language::Glsl);
    for (; coordinates.group < volume(coordinates.groups); ++coordinates.group) {
      const Address address = own_workgroup();
      for (Value t = 0; t < volume(coordinates.group_size); ++t) {
        add_thread(fmt::format("{} {}, {} {}", is_glsl ? "workgroup" : "block", coordinates.group,
                               is_glsl ? "invocation" : "thread", t),
                   address, coordinates);
      }
    }
  }

  /// A number for each thread's group at `level`, unique in the test and in the order of the test's own.
  [[nodiscard]] std::vector<int> number(Level level) const {
    std::vector<Address> keys = addresses_;
    for (Address& key : keys) {
      const bool is_own_cluster = level == cluster && key[cluster] == unset;
      std::fill_n(key.begin(), is_own_cluster ? workgroup : level, 0);
    }
    std::vector<Address> sorted = keys;
    std::ranges::sort(sorted);
    sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
    std::vector<int> numbers;
    numbers.reserve(keys.size());
    for (const Address& key : keys)
      numbers.push_back(static_cast<int>(std::ranges::lower_bound(sorted, key) - sorted.begin()));
    return numbers;
  }

  Context& context_;
  std::vector<Thread>& threads_;
  std::vector<Address> addresses_;
  std::vector<ThreadGroup> groups_;
  bool has_launch_ = false;
};

}  // namespace

std::vector<ThreadGroup> place_threads(Context& context, const std::vector<Declaration>& test) {
  Placer placer(context);
  for (const Declaration& declaration : test) placer.add(declaration);
  return placer.finish();
}

}  // namespace fenceline::parse::clike
