// Buffers, push constants and images: what the host would supply. Each descriptor is an object of its own.

#include "spirv/images.hpp"
#include "spirv/variables.hpp"

namespace fenceline::spirv {
namespace {

using Names = Settings::Names;

/// Of one array, if it has a size and if it has none.
constexpr std::uint64_t most_descriptors = 64;
constexpr std::uint64_t bindless_descriptors = 16;
/// A pointer in a buffer gets a buffer to point to, through so many pointers, and in so many places.
constexpr int deepest_pointer = 3;
constexpr std::size_t most_pointed_buffers = 256;

Names with_suffix(Names names, const std::string& suffix) {
  for (std::string& name : names) name += suffix;
  return names;
}

/// One object, as all the variables that it is bound to describe it.
class Buffer {
 public:
  Buffer(Translation& in, Settings& settings, int depth = 0) : in_(in), settings_(settings), depth_(depth) {}

  machine::Variable variable;
  Contents contents;
  /// The names of the integers in it that have been left at 0, other than those in arrays.
  Names zeros;

  /// Takes in the user's values for one view of it. Members of a block may go without the block's name.
  Root view(const Names& names, const Type& type) {
    Root root{names[0]};
    const Type* layout = &type;
    if (type.is(Type::Kind::Image)) {
      if (type.axes == 0) return root;
      root.picture = picture_of(in_, type, settings_.sides(with_suffix(names, ".size"), type.axes));
      layout = &type_of(in_, type, *root.picture);
    }
    if (variable.type == machine::no_id) variable.type = in_.types.describe(*layout);
    is_set_ = false;
    given_length_.reset();
    fill(names, *layout, 0, true, !root.picture);
    const std::uint64_t invocations =
        machine::volume_of(in_.launch.groups) * machine::volume_of(in_.launch.threads);
    root.length = given_length_.value_or(contents.length != 0 ? contents.length : invocations);
    root.is_closed = given_length_.has_value();
    root.is_set = is_set_;
    variable.size = std::max(variable.size, layout->size);
    variable.is_open |= layout->is_open && !root.is_closed;
    return root;
  }

  machine::Variable finish() {
    variable.size =
        std::max<std::uint64_t>({variable.size, contents.bytes.size(), variable.is_open ? 0U : 1U});
    if (variable.size > machine::largest_object)
      refuse("'{}' has more than the limit of {} bytes", variable.name, machine::largest_object);
    variable.bytes = std::move(contents.bytes);
    return std::move(variable);
  }

 private:
  void fill(const Names& names, const Type& type, std::uint64_t offset, bool is_block,
            bool has_length = true) {
    in_.spend(1);
    if (type.is(Type::Kind::Pointer)) return point(names, type, offset);
    const bool is_given =
        settings_.fill(names, type, offset, contents, [&] { return untyped_buffer(names[0]); });
    is_set_ |= is_given;
    if (!is_given && is_zero_integer(type, offset)) zeros.push_back(names.back());
    if (has_length) take_length(names, type, offset);
    if (type.is(Type::Kind::Array) && type.element->is(Type::Kind::Pointer)) {
      for (std::uint64_t index = 0; index < std::min(type.count, most_descriptors); ++index)
        fill(with_suffix(names, fmt::format("[{}]", index)), *type.element, offset + index * type.stride,
             false);
    }
    for (const Type::Member& member : type.members) fill_member(names, member, offset, is_block);
  }

  /// A vector counts too. What holds it may have been given values.
  [[nodiscard]] bool is_zero_integer(const Type& type, std::uint64_t offset) const {
    constexpr std::uint64_t longest_vector = 4;
    return type.innermost().is(Type::Kind::Integer) && !type.is_open && type.leaves <= longest_vector &&
           contents.bytes.find_first_not_of('\0', offset) >= offset + type.size;
  }

  /// A member with no name goes by the name of what holds it.
  void fill_member(const Names& names, const Type::Member& member, std::uint64_t offset, bool is_block) {
    const Type& type = *member.type;
    if (member.name.empty()) {
      take_length(names, type, offset + member.offset);
      in_.spend(1);
      for (const Type::Member& inner : type.members)
        fill_member(names, inner, offset + member.offset, is_block);
      return;
    }
    Names inner = with_suffix(names, "." + member.name);
    if (is_block && depth_ == 0 && !names[0].ends_with(']')) inner.push_back(member.name);
    fill(inner, type, offset + member.offset, false);
  }

  void take_length(const Names& names, const Type& type, std::uint64_t offset) {
    if (!type.is(Type::Kind::Array) || !type.is_open) return;
    if (const std::optional<machine::Triple> sides = settings_.sides(with_suffix(names, ".length"), 1)) {
      given_length_ = (*sides)[0];
      variable.size = std::max(variable.size, offset + *given_length_ * type.stride);
    }
  }

  void point(const Names& names, const Type& pointer, std::uint64_t offset) {
    if (depth_ == deepest_pointer || in_.draft.image.globals.size() > most_pointed_buffers) return;
    Buffer target(in_, settings_, depth_ + 1);
    target.variable.name = names.back();
    target.view(names, in_.types.at(pointer.pointee, *in_.now));
    // A pointer may be moved along an array of what it points to.
    target.variable.is_open = true;
    contents.write(offset, pointer, in_.draft.image.add_global(target.finish()));
  }

  machine::Address untyped_buffer(const std::string& name) {
    return in_.draft.image.add_global({.name = name, .is_open = true});
  }

  Translation& in_;
  Settings& settings_;
  int depth_;
  /// Of the view that is being read.
  bool is_set_ = false;
  std::optional<std::uint64_t> given_length_;
};

/// What a variable sees of its descriptors.
struct View {
  const Instruction* variable;
  const Type* type;
  /// One buffer or image, if `type` is an array of those.
  const Type* element;
  Space space;
  Root root;
};

View view_of(Translation& in, const Instruction& variable) {
  const Type& type = type_of_variable(in, variable);
  const Type& inner = type.innermost();
  const auto has = [&](std::string_view kind) { return in.module.decoration(inner.id, kind).has_value(); };
  const bool is_descriptor = inner.is(Type::Kind::Image) || has("Block") || has("BufferBlock");
  const bool is_array = is_descriptor && &inner != &type;
  if (is_array && type.element != &inner) refuse("an array of arrays of descriptors is not supported");
  // Nothing can write a uniform buffer.
  const bool is_uniform = in.word(0) == "Uniform" && has("Block") && !inner.is_open;
  return {&variable, &type, is_array ? &inner : &type, is_uniform ? Space::Own : space_of(in.word(0))};
}

std::uint64_t descriptors_of(const View& view) {
  if (view.element == view.type) return 1;
  return view.type->is_open ? bindless_descriptors : std::min(view.type->count, most_descriptors);
}

void read_view(Translation& in, View& view, std::deque<Buffer>& buffers, Settings& settings,
               const Reflection& reflection) {
  in.now = view.variable;
  const Id id = view.variable->result;
  const std::string name = name_of_variable(in, id, *view.type);
  const bool is_array = view.element != view.type;
  Names names = {name};
  if (const std::string block = in.module.name(view.element->id);
      !block.empty() && view.element->is(Type::Kind::Struct))
    names.push_back(block);
  names.insert(names.end(), {std::string(in.module.spelling(id)), name});
  if (!is_array) {
    Contents& contents = buffers[0].contents;
    write_initializer(in, *view.type, contents);
    settings.fill(id, *view.type, contents);
    if (in.word(0) == "PushConstant") reflection.fill_push_constants(in.launch, contents);
    if (const std::optional<std::uint32_t> binding = in.module.decoration_number(id, "Binding"))
      reflection.fill_buffer(in.module.decoration_number(id, "DescriptorSet").value_or(0), *binding,
                             contents);
  }
  // The first descriptor says how large they all are.
  for (std::size_t index = descriptors_of(view); index-- > 0;) {
    const Names own = is_array ? with_suffix(names, fmt::format("[{}]", index)) : names;
    if (buffers[index].variable.name.empty()) buffers[index].variable.name = own[0];
    const Root root = buffers[index].view(own, *view.element);
    const bool is_set = view.root.is_set || root.is_set;
    if (is_array && (root.is_closed || (root.picture && root.picture->has_given_size)))
      throw in.module.error(
          fmt::format("--set cannot give a size to '{}', which is one of an array", own[0]));
    view.root = root;
    view.root.is_set = is_set;
  }
  view.root.name = name;
}

}  // namespace

void declare_buffer(Translation& in, const Aliases& aliases, Settings& settings,
                    const Reflection& reflection) {
  std::vector<View> views;
  std::deque<Buffer> buffers;
  for (const Instruction* const variable : aliases) {
    View& view = views.emplace_back(view_of(in, *variable));
    while (buffers.size() < descriptors_of(view)) buffers.emplace_back(in, settings);
    read_view(in, view, buffers, settings, reflection);
  }
  const bool is_constant =
      std::ranges::all_of(views, [](const View& view) { return view.space == Space::Own; });
  std::vector<machine::Address> addresses;
  for (Buffer& buffer : buffers) {
    buffer.variable.is_constant = is_constant;
    // Push constants and uniforms hold the sizes that decide which accesses there are.
    for (const std::string& name : is_constant ? buffer.zeros : Names())
      in.gpu.defaults.push_back(fmt::format("--set {}=0", name));
    machine::Variable variable = buffer.finish();
    const bool is_large = variable.is_open || variable.size > machine::largest_small_object;
    // Objects of one kind are evenly spaced, so an array of descriptors is indexed as any other.
    if (!addresses.empty() && is_large != ((addresses[0] & machine::large_bit) != 0))
      refuse("the descriptors of '{}' differ too much in size", views[0].root.name);
    addresses.push_back(in.draft.image.add_global(std::move(variable)));
  }
  for (View& view : views) {
    in.now = view.variable;
    if (view.element != view.type) {
      Type array = *view.type;
      array.bound = descriptors_of(view);
      array.stride = addresses.size() > 1 ? addresses[1] - addresses[0] : 0;
      view.type = &in.types.keep(std::move(array));
    }
    const Space space = view.space == Space::Own && !is_constant ? Space::Buffer : view.space;
    define_variable(in, in.out.constant(addresses[0]), *view.type, space, std::move(view.root));
  }
}

}  // namespace fenceline::spirv
