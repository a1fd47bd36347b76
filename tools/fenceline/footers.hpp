#pragma once

/// What `--help` prints after the options.
namespace fenceline::command {

inline constexpr const char* main_footer = R"(Examples:
  fenceline check lock.litmus                 every question, under the test's own model
  fenceline check queue_test.cpp -I include   the same for a real program in C, C++ or Rust
  fenceline check scan.cu                     or for CUDA, PTX, a GLSL shader or SPIR-V
  fenceline compare lock.litmus               the same under each model, side by side
  fenceline contrast rc11 cpp20               the smallest test that tells two models apart
  fenceline refines old.litmus new.litmus     whether a change adds any behaviour
  fenceline explain lock.litmus -o lock.svg   a picture of what goes wrong
  fenceline fix lock.litmus                   the least change that makes it correct

Exit status: 2 bad usage or input; 1 a violation; 3 something is unknown; 0 otherwise.
'fenceline COMMAND --help' lists a command's options.)";

inline constexpr const char* check_footer = R"(Examples:
  fenceline check mp.litmus --model rc11
  fenceline check kernel.litmus --scheduler lobe --lockstep --ask hang
  fenceline check queue_test.cpp -p build --output queue.sarif
  fenceline check reduce.comp --groups 4 --set count=100
  fenceline check suite/ --format json --timeout 10 --shard 2/8)";

inline constexpr const char* compare_footer = R"(Examples:
  fenceline compare sb.litmus --models sc,tso,cpp20
  fenceline compare suite/ --models rc11,edited.cat --diff
  fenceline compare scan.comp --models vulkan:scheduler=obe:subgroup-size=8,vulkan:variant=nochains
  fenceline compare scan.comp --portability
  fenceline compare suite/ --output table.html)";

inline constexpr const char* contrast_footer = R"(Examples:
  fenceline contrast sc tso
  fenceline contrast cpp20 edited.cat --events 6 --output difference.litmus
  fenceline contrast sc ptx --events 4 --all --output suite/

Exit status: 2 bad usage; 1 the models differ; 3 the search was cut short; 0 otherwise.)";

inline constexpr const char* refines_footer = R"(Examples:
  fenceline refines before.litmus after.litmus
  fenceline refines before.litmus after.litmus --model ptx --context 3
  fenceline refines source.litmus mapped.litmus --models cpp20,ptx

Exit status: 2 bad usage or input; 1 AFTER adds a behaviour; 3 that is unknown; 0 it adds none.)";

inline constexpr const char* translate_footer = R"(Examples:
  fenceline translate mp.litmus --to ptx
  fenceline translate mp.litmus --to arm)";

inline constexpr const char* explain_footer = R"(Examples:
  fenceline explain mp.litmus --state '1:r0=1 /\ 1:r1=0'
  fenceline explain mp.litmus --output mp.svg
  fenceline explain mp.litmus --all --output executions.html)";

inline constexpr const char* fix_footer = R"(Examples:
  fenceline fix lock.litmus
  fenceline fix lock.litmus --weaken --output weaker.litmus
  fenceline fix queue_test.cpp -I include --output queue.patch
  fenceline fix scan.cu | git apply)";

inline constexpr const char* models_footer = R"(Examples:
  fenceline models
  fenceline models cpp20 > mine.cat)";

}  // namespace fenceline::command
