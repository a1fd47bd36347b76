// An image is an array of texels. Each channel is kept as the shader sees it, after the rounding of its
// format.

#include "spirv/images.hpp"

#include <charconv>
#include <cmath>

#include "spirv/memory.hpp"

namespace fenceline::spirv {
namespace {

constexpr unsigned most_channels = 4;
constexpr std::uint32_t cube_faces = 6;

struct Format {
  unsigned channels = most_channels;
  /// 0 if it is unknown, or differs between the channels.
  unsigned bits = 0;
  /// "f", "i", "ui", "Snorm", or nothing for an unsigned normalized one.
  std::string_view ending;

  explicit Format(std::string_view name) {
    const std::size_t digits = name.find_first_of("0123456789");
    if (digits == 0 || digits > most_channels || name.starts_with("Rgb10")) return;
    const bool is_packed = name == "R11fG11fB10f";
    channels = is_packed ? 3 : digits;
    if (!is_packed) ending = name.substr(std::from_chars(&name[digits], name.end(), bits).ptr - name.data());
    if (bits != 8 && bits != 16) bits = 0;
  }

  [[nodiscard]] Number round(const Number& x) const {
    if (bits == 0 || bits >= x.bits) return x;
    if (!x.is_float()) {
      const Number wide = x.as(ending == "i" ? Number::Kind::Signed : Number::Kind::Unsigned);
      return x.only_if(equal(wide.resized(bits).resized(x.bits), x));
    }
    if (ending == "f") return x.resized(16).resized(x.bits);
    const bool is_signed = ending == "Snorm";
    const RealFunction normalize = [](double value, double low, double steps) {
      return std::round(std::fmin(std::fmax(value, low), 1) * steps) / steps;
    };
    const double steps = std::ldexp(1, static_cast<int>(bits) - (is_signed ? 1 : 0)) - 1;
    return call_real("normalize", normalize, {x, x.like(is_signed ? -1 : 0), x.like(steps)});
  }
};

/// An image, or a pointer to one.
const Picture& picture_at(Translation& in, const Object& image) {
  const Root* const root = image.reference.root;
  if (root == nullptr)
    refuse("an image that is kept in a variable is not supported: legalize it with spirv-opt");
  in.expect(root->picture && image.reference.pointee->is(Type::Kind::Image), "an image");
  return *root->picture;
}

/// A pointer to the texel that the first two operands name.
Object texel_pointer(Translation& in, const Numbers& offsets = {}) {
  Object pointer = in.operand(0);
  const Picture& picture = picture_at(in, pointer);
  Reference& reference = pointer.reference;
  const std::string& name = reference.root->name;
  const Numbers coordinates = in.numbers(1, Number::Kind::Signed);
  const unsigned axes = reference.pointee->axes;
  in.expect(coordinates.size() >= axes, "a coordinate for each axis");
  std::uint64_t stride = picture.texel->size;
  for (unsigned axis = 0; axis < axes; ++axis) {
    Number index = coordinates[axis].resized(64);
    if (axis < offsets.size()) index = index + offsets[axis].resized(64);
    const Number fits = index.as(Number::Kind::Unsigned) < index.pattern(picture.room[axis]);
    reference.checks.push_back({picture.has_given_size ? fits : ~(index < index.like(0)), FailureKind::Memory,
                                fmt::format("accesses a texel outside '{}'", name)});
    if (!picture.has_given_size) {
      reference.checks.push_back({fits, FailureKind::Unsupported,
                                  fmt::format("'{0}' must be larger: give --set {0}.size=", name) + "X,Y"});
    }
    pointer.leaves[0] = advance(in, pointer.leaves[0], index, stride);
    stride *= picture.room[axis];
  }
  reference.pointee = picture.texel;
  reference.is_whole = false;
  return pointer;
}

struct ImageOperands {
  AccessFlags flags;
  Numbers offsets;
};

ImageOperands read_image_operands(Translation& in, std::size_t at) {
  if (at >= in.count()) return {};
  const std::string_view mask = in.word(at++);
  for (const std::string_view flag : {"Bias", "Grad", "ConstOffsets", "Offsets", "Sample", "MinLod"}) {
    if (has_flag(mask, flag)) refuse("{} with the operand {} is not supported", in.now->op, flag);
  }
  ImageOperands operands{{.is_non_private = has_flag(mask, "NonPrivateTexel")}};
  if (has_flag(mask, "Lod")) {
    const Number level = in.scalar(at++);
    in.out.require(equal(level, level.like(0)), FailureKind::Unsupported,
                   "only the first level of an image is supported");
  }
  if (has_flag(mask, "ConstOffset") || has_flag(mask, "Offset"))
    operands.offsets = in.numbers(at++, Number::Kind::Signed);
  if (has_flag(mask, "MakeTexelAvailable")) operands.flags.available = scope_at(in, at++);
  if (has_flag(mask, "MakeTexelVisible")) operands.flags.visible = scope_at(in, at++);
  return operands;
}

void read_texel(Translation& in) {
  const ImageOperands operands = read_image_operands(in, 2);
  const Object pointer = texel_pointer(in, operands.offsets);
  const Number like = in.result_scalar();
  in.expect(in.type().leaves <= most_channels, "a result of at most four channels");
  Numbers channels;
  for (const Register id : load(in, pointer, operands.flags))
    channels.push_back(in.number_of(id, *pointer.reference.pointee->element).resized(like.bits));
  // What the format lacks is black and opaque.
  while (channels.size() < most_channels)
    channels.push_back(like.like(channels.size() + 1 == most_channels ? 1 : 0));
  channels.resize(in.type().leaves);
  in.define(channels);
}

void write_texel(Translation& in) {
  const ImageOperands operands = read_image_operands(in, 3);
  const Object pointer = texel_pointer(in, operands.offsets);
  const Type& texel = *pointer.reference.pointee;
  const Format format(in.operand(0).reference.pointee->format);
  const Numbers given = in.numbers(2);
  // With an unknown format, the texel has no more channels than are given.
  Object part = pointer;
  if (given.size() < texel.count)
    part.reference.pointee = &in.types.array_of(*texel.element, given.size(), texel.stride);
  Registers leaves;
  for (std::size_t at = 0; at < part.reference.pointee->count; ++at)
    leaves.push_back(format.round(given[at].resized(texel.element->bits)).id);
  store(in, part, leaves, operands.flags);
}

void point_to_texel(Translation& in) {
  in.expect(in.type().is(Type::Kind::Pointer), "a result that is a pointer");
  Object pointer = texel_pointer(in);
  pointer.type = &in.type();
  pointer.reference.pointee = pointer.reference.pointee->element;
  in.define(std::move(pointer));
}

/// No shader can write a sampled image. So unless the user has given it values, it is 0 wherever it is read.
void sample_image(Translation& in) {
  const Object& image = in.operand(0);
  picture_at(in, image);
  if (image.reference.root->is_set) {
    if (in.now->op == "OpImageFetch") return read_texel(in);
    refuse("sampling is supported only for an image of zeros");
  }
  in.expect(in.type().leaves <= most_channels, "a result of at most four channels");
  in.define(Numbers(in.type().leaves, in.result_scalar().pattern(0)));
}

void query_size(Translation& in) {
  const Object& image = in.operand(0);
  const Picture& picture = picture_at(in, image);
  const Type& type = *image.reference.pointee;
  in.expect(in.type().leaves <= type.axes, "a result with a component for each axis");
  Numbers sides;
  for (unsigned axis = 0; axis < in.type().leaves; ++axis) {
    Number side = in.out.number(picture.size[axis] / (type.is_cube && axis == 2 ? cube_faces : 1));
    const bool is_layer = type.is_arrayed && axis + 1 == type.axes;
    if (in.count() > 1 && !is_layer) side = greatest(side >> in.scalar(1), side.like(1));
    sides.push_back(side.resized(in.result_scalar().bits));
  }
  in.define(sides);
}

/// A sampler changes nothing that is supported.
void same_image(Translation& in) {
  Object image = in.operand(0);
  in.expect(image.type->is(Type::Kind::Image) && in.type().is(Type::Kind::Image), "an image");
  image.type = &in.type();
  in.define(std::move(image));
}

}  // namespace

Picture picture_of(Translation& in, const Type& image, const std::optional<machine::Triple>& size) {
  // By the number of axes. With the largest texels, each fills the largest object.
  constexpr std::array<machine::Triple, 3> rooms = {{{1U << 23U, 1, 1}, {4096, 2048, 1}, {256, 256, 128}}};
  const Type& channel = *image.element;
  Picture picture{.room = size.value_or(rooms.at(image.axes - 1)),
                  .has_given_size = size.has_value(),
                  .texel = &in.types.array_of(channel, Format(image.format).channels, channel.size)};
  for (unsigned axis = 0; axis < image.axes; ++axis) {
    const std::uint64_t launched = std::uint64_t{in.launch.groups[axis]} * in.launch.threads[axis];
    picture.size[axis] = size ? (*size)[axis] : std::min<std::uint64_t>(launched, picture.room[axis]);
  }
  if (image.is_cube && !size) picture.size[2] = cube_faces;
  return picture;
}

const Type& type_of(Translation& in, const Type& image, const Picture& picture) {
  const Type* type = picture.texel->count == 1 ? picture.texel->element : picture.texel;
  for (unsigned axis = 0; axis < image.axes; ++axis) {
    const bool is_open = axis + 1 == image.axes && !picture.has_given_size;
    type = &in.types.array_of(*type, is_open ? 0 : picture.room[axis], type->size);
    if (type->size > machine::largest_object)
      refuse("an image has more than the limit of {} bytes", machine::largest_object);
  }
  return *type;
}

void add_images(Handlers& handlers) {
  handlers.insert({
      {"OpImageRead", read_texel},
      {"OpImageWrite", write_texel},
      {"OpImageTexelPointer", point_to_texel},
      {"OpImageFetch", sample_image},
      {"OpImageGather", sample_image},
      {"OpImageSampleExplicitLod", sample_image},
      {"OpImageSampleProjExplicitLod", sample_image},
      {"OpImageQuerySize", query_size},
      {"OpImageQuerySizeLod", query_size},
      {"OpImageQueryLevels", [](Translation& in) { in.define_one(in.result_scalar().like(1)); }},
      {"OpSampledImage", same_image},
      {"OpImage", same_image},
  });
}

}  // namespace fenceline::spirv
