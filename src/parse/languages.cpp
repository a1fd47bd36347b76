// How the languages differ, as far as anything past the parser can tell.

#include "parse/languages.hpp"

#include <array>

namespace fenceline::parse {
namespace {

constexpr Traits c_traits;
constexpr Traits cpp_traits;

constexpr Traits cuda_traits = {
    .vocabulary = Vocabulary::Ptx,
    .default_model = "ptx",
    .says_more_than_its_vocabulary = true,
    .has_workgroups = true,
    .subgroups = Traits::Subgroups::Known,
    .is_launched = true,
    .scheduler = Scheduler::Obe,
    .workgroup_noun = "block",
};

constexpr Traits glsl_traits = {
    .vocabulary = Vocabulary::Vulkan,
    .default_model = "vulkan",
    .has_workgroups = true,
    .subgroups = Traits::Subgroups::AnySize,
    .is_launched = true,
    .scheduler = Scheduler::Obe,
    .may_run_in_lockstep = true,
    .forbids_empty_loops = false,
    .has_coherent_qualifier = true,
};

constexpr Traits ptx_traits = {
    .vocabulary = Vocabulary::Ptx,
    .default_model = "ptx",
    .has_workgroups = true,
    .forbids_empty_loops = false,
    .workgroup_noun = "CTA",
};

constexpr Traits vulkan_traits = {
    .vocabulary = Vocabulary::Vulkan,
    .default_model = "vulkan",
    .has_workgroups = true,
    .subgroups = Traits::Subgroups::Known,
    .forbids_empty_loops = false,
};

constexpr Traits khronos_traits = {
    .vocabulary = Vocabulary::Vulkan,
    .default_model = "vulkan",
    .has_workgroups = true,
    .subgroups = Traits::Subgroups::Known,
    .forbids_empty_loops = false,
    .has_queries = true,
};

}  // namespace

Traits traits_of(Language language) {
  // In the order of `Language`.
  constexpr std::array all = {c_traits,   cpp_traits,    cuda_traits,   glsl_traits,
                              ptx_traits, vulkan_traits, khronos_traits};
  return all.at(static_cast<std::size_t>(language));
}

}  // namespace fenceline::parse
