// Names memory and its values, as the source would.

#include <fmt/format.h>

#include "grid/run/memory.hpp"

namespace fenceline::grid {
namespace {

/// Of the elements of an allocation.
machine::TypeId element_of(const Subject& subject, const Region& region) {
  if (region.type != machine::no_id || region.namesake == nullptr || !region.is_from_host) return region.type;
  const Image& host = *subject.gpu.host;
  const machine::TypeId pointer = part_of(host, region.namesake->type, region.namesake_offset, 8).type;
  return pointer == machine::no_id ? pointer : host.types[pointer].pointee;
}

/// The path to some bytes within a region, and their type if that is known.
machine::Part part_at(const Subject& subject, const Region& region, Address address, std::size_t size) {
  const Image& image = subject.image(region.is_from_host);
  const std::uint64_t offset = address - region.start;
  if (region.variable != nullptr && region.variable->type != machine::no_id)
    return part_of(image, region.variable->type, offset, size);
  const machine::TypeId element = size == 0 ? region.type : element_of(subject, region);
  const std::uint64_t stride = element != machine::no_id ? image.types[element].size : 0;
  if (stride >= size && stride > 0) {
    machine::Part part = part_of(image, element, offset % stride, size);
    if (region.size > stride || part.path.empty()) part.path.insert(0, fmt::format("[{}]", offset / stride));
    return part;
  }
  // With no type, it is taken for an array of what the access is to.
  const bool is_whole = region.size == size && region.variable != nullptr && !region.is_open;
  return {is_whole || size == 0 ? "" : fmt::format("[{}]", offset / size)};
}

}  // namespace

std::string name_of(const Subject& subject, const Region& region) {
  if (region.variable != nullptr)
    return region.variable->name.empty() ? "a temporary" : region.variable->name;
  if (region.namesake == nullptr)
    return region.kind == Region::Kind::Constant ? "the arguments" : "heap block";
  return region.namesake->name +
         part_of(*subject.gpu.host, region.namesake->type, region.namesake_offset, 8).path;
}

std::string name_of_bytes(const Subject& subject, const Region& region, Address address, std::size_t size) {
  return name_of(subject, region) + part_at(subject, region, address, size).path;
}

std::string text_of_value(const Subject& subject, const Region& region, Address address, std::size_t size,
                          std::uint64_t value) {
  const machine::TypeId id = part_at(subject, region, address, size).type;
  const machine::Type type =
      id != machine::no_id ? subject.image(region.is_from_host).types[id] : machine::Type{.is_signed = true};
  if (type.is_float && size != type.size) return "";
  if (type.is_float && size == 4)
    return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(value)));
  if (type.is_float && size == 8) return fmt::format("{}", std::bit_cast<double>(value));
  const Value number = wrap(static_cast<Value>(value), {static_cast<std::uint8_t>(8 * size), true});
  return type.is_signed && number < 0 ? std::to_string(number) : "";
}

}  // namespace fenceline::grid
