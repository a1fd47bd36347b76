find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS fenceline/*.cpp)
add_executable(fenceline_command ${sources})
set_target_properties(fenceline_command PROPERTIES OUTPUT_NAME fenceline EXPORT_NAME command)
add_executable(fenceline::command ALIAS fenceline_command)
include(package/fenceline-add-test.cmake)
target_compile_definitions(fenceline_command PRIVATE FENCELINE_VERSION="${PROJECT_VERSION}")
# CLI11 is slow to compile, so the files that use it are compiled together, beside the rest.
set_target_properties(fenceline_command PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP commands)
set_source_files_properties(fenceline/arguments.cpp fenceline/help.cpp fenceline/options.cpp
  PROPERTIES UNITY_GROUP arguments)
target_link_libraries(fenceline_command PRIVATE fenceline::fenceline CLI11::CLI11 fmt::fmt Threads::Threads)

if(FENCELINE_BENCHMARKS)
  add_subdirectory(benchmark)
endif()
