find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS fenceline/*.cpp)
add_executable(fenceline_command ${sources})
set_target_properties(fenceline_command PROPERTIES OUTPUT_NAME fenceline EXPORT_NAME command)
add_executable(fenceline::command ALIAS fenceline_command)
include(package/fenceline-add-test.cmake)
set_source_files_properties(fenceline/arguments.cpp PROPERTIES
  COMPILE_DEFINITIONS FENCELINE_VERSION="${PROJECT_VERSION}")
target_link_libraries(fenceline_command PRIVATE fenceline::fenceline CLI11::CLI11 fmt::fmt Threads::Threads)

if(FENCELINE_BENCHMARKS)
  add_subdirectory(benchmark)
endif()
