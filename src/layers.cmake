# add_layer(FOLDER [USES FOLDER...] [HIDES FOLDER...]) compiles a folder of src/ into the library.
#
# src/ itself is on no include path. Each layer publishes a directory whose only entry is a link to its own
# folder. So `#include "solve/solver.hpp"` compiles only in a layer that uses `solve`.
function(add_layer layer)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;HIDES")
  set(target fenceline_${layer})

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_library(${target} OBJECT ${sources})
  target_sources(fenceline PRIVATE $<TARGET_OBJECTS:${target}>)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD_MODE GROUP)
  foreach(source ${sources})
    string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" folder ${source})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

  set(published ${CMAKE_CURRENT_BINARY_DIR}/layers/${layer})
  file(MAKE_DIRECTORY ${published})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${layer} ${published}/${layer} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${published} include)

  list(TRANSFORM arg_USES PREPEND fenceline_)
  list(TRANSFORM arg_HIDES PREPEND fenceline_)
  target_link_libraries(${target}
    PUBLIC ${arg_USES} fmt::fmt
    PRIVATE ${arg_HIDES} Boost::boost nlohmann_json::nlohmann_json)
  # No layer needs the object files of another, so they all compile at once.
  set_target_properties(${target} PROPERTIES OPTIMIZE_DEPENDENCIES ON)
endfunction()
