#include "spirv/inputs.hpp"

namespace fenceline::spirv {
namespace {

using machine::Special;

Numbers constant_triple(Translation& in, const machine::Triple& sides) {
  return {in.out.number(sides[0]), in.out.number(sides[1]), in.out.number(sides[2])};
}

Numbers place_within(Translation& in, Special which, const machine::Triple& sides) {
  Numbers place;
  for (unsigned axis = 0; axis < sides.size(); ++axis)
    place.push_back(sides[axis] == 1 ? in.out.number(0) : in.out.special(which, axis));
  return place;
}

Numbers local_id(Translation& in) { return place_within(in, Special::Thread, in.launch.threads); }
Numbers workgroup_id(Translation& in) { return place_within(in, Special::Group, in.launch.groups); }

Numbers global_id(Translation& in) {
  Numbers id = local_id(in);
  const Numbers group = workgroup_id(in);
  for (std::size_t axis = 0; axis < id.size(); ++axis)
    id[axis] = group[axis] * in.out.number(in.launch.threads[axis]) + id[axis];
  return id;
}

Number local_index(Translation& in) {
  const Numbers id = local_id(in);
  const Numbers size = constant_triple(in, in.launch.threads);
  return (id[2] * size[1] + id[1]) * size[0] + id[0];
}

Numbers subgroup_count(Translation& in) {
  const Number size = subgroup_size(in);
  return {(in.out.number(machine::volume_of(in.launch.threads) - 1) + size) / size};
}

/// The lanes below the caller, the caller, and those above.
template <bool Below, bool Own, bool Above>
Numbers lane_mask(Translation& in) {
  const Number lane = own_lane(in);
  const Number next = lane + lane.like(1);
  const Numbers before = lanes_below(Below ? lane.like(0) : Own ? lane : next);
  Numbers words = lanes_below(Above ? subgroup_size(in) : Own ? next : lane);
  for (std::size_t at = 0; at < words.size(); ++at) words[at] = words[at] ^ before[at];
  return words;
}

constexpr auto built_ins = std::to_array<std::pair<std::string_view, Numbers (*)(Translation&)>>({
    {"LocalInvocationId", local_id},
    {"LocalInvocationIndex", [](Translation& in) { return Numbers{local_index(in)}; }},
    {"GlobalInvocationId", global_id},
    {"WorkgroupId", workgroup_id},
    {"WorkgroupSize", [](Translation& in) { return constant_triple(in, in.launch.threads); }},
    {"NumWorkgroups", [](Translation& in) { return constant_triple(in, in.launch.groups); }},
    {"DeviceIndex", [](Translation& in) { return Numbers{in.out.number(0)}; }},
    {"SubgroupSize", [](Translation& in) { return Numbers{subgroup_size(in)}; }},
    {"SubgroupMaxSize", [](Translation& in) { return Numbers{subgroup_size(in)}; }},
    {"NumSubgroups", subgroup_count},
    {"SubgroupId", [](Translation& in) { return Numbers{local_index(in) / subgroup_size(in)}; }},
    {"SubgroupLocalInvocationId", [](Translation& in) { return Numbers{own_lane(in)}; }},
    {"SubgroupEqMask", lane_mask<false, true, false>},
    {"SubgroupGeMask", lane_mask<false, true, true>},
    {"SubgroupGtMask", lane_mask<false, false, true>},
    {"SubgroupLeMask", lane_mask<true, true, false>},
    {"SubgroupLtMask", lane_mask<true, false, false>},
});

}  // namespace

Number subgroup_size(Translation& in) {
  in.names_subgroups = true;
  return in.out.special(Special::SubgroupSize);
}

Number own_lane(Translation& in) { return local_index(in) % subgroup_size(in); }

Numbers lanes_below(const Number& limit) {
  constexpr unsigned most_lanes = 128;
  Numbers words;
  for (unsigned first = 0; first < most_lanes; first += limit.bits)
    words.push_back(ones_below(limit, greatest(limit, limit.like(first)) - limit.like(first)));
  return words;
}

Numbers built_in_input(Translation& in, std::string_view name) {
  if (name.ends_with("KHR")) name.remove_suffix(3);
  for (const auto& [known, value] : built_ins) {
    if (known == name) return value(in);
  }
  refuse("the built-in {} is not supported", name);
}

}  // namespace fenceline::spirv
