#pragma once

/// What `--help` prints after the options.
namespace fenceline::command {

inline constexpr const char* main_footer = R"(Examples:
  fenceline check lock.litmus                 Check a litmus test under its own model.
  fenceline check queue_test.cpp -I include   Check a real program in C, C++ or Rust.
  fenceline check scan.cu                     Check CUDA, PTX, a GLSL shader or SPIR-V.
  fenceline explain lock.litmus -o lock.svg   Draw a picture of what goes wrong.
  fenceline fix queue_test.cpp | git apply    Apply the least change that makes it correct.

The exit status is 2 for bad usage or input, 1 for a violation, 3 if something is unknown, and 0
otherwise. 'fenceline COMMAND --help' lists a command's options.)";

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

The exit status is 2 for bad usage or input, 1 if the models differ, 3 if the search was cut short,
and 0 otherwise.)";

inline constexpr const char* refines_footer = R"(Examples:
  fenceline refines before.litmus after.litmus
  fenceline refines before.litmus after.litmus --model ptx --context 3
  fenceline refines source.litmus mapped.litmus --models cpp20,ptx

The exit status is 2 for bad usage or input, 1 if AFTER adds a behaviour, 3 if that is unknown, and
0 if it adds none.)";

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
  fenceline fix scan.cu | git apply

The exit status is 2 for bad usage or input, 1 if a finding is left that no change can mend, 3 if
the search was cut short, and 0 otherwise.)";

inline constexpr const char* models_footer = R"(Examples:
  fenceline models
  fenceline models cpp20 > mine.cat)";

}  // namespace fenceline::command
