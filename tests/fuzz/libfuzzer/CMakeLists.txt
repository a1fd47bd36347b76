include_directories(${PROJECT_SOURCE_DIR}/src)

if(NOT FENCELINE_FUZZERS)
  # Never built, but it tells clang-tidy how to read the file.
  add_library(fuzz_entry OBJECT EXCLUDE_FROM_ALL entry.cpp)
  target_compile_definitions(fuzz_entry PRIVATE FENCELINE_PARSER="cat")
  target_link_libraries(fuzz_entry PRIVATE fenceline fmt::fmt)
  return()
endif()

add_custom_target(fuzzers)
# Each parser has a folder of inputs.
get_filename_component(inputs ../inputs ABSOLUTE)
file(GLOB parsers CONFIGURE_DEPENDS RELATIVE ${inputs} ${inputs}/*)
foreach(parser ${parsers})
  add_executable(fuzz_${parser} entry.cpp)
  target_compile_definitions(fuzz_${parser} PRIVATE FENCELINE_PARSER="${parser}")
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${parser} PRIVATE fenceline fmt::fmt)
  add_dependencies(fuzzers fuzz_${parser})
endforeach()
