find_package(GTest REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# One program for each folder of tests. Those that mirror src/ may include its private headers.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM suites REPLACE "/.*" "")
list(REMOVE_DUPLICATES suites)
foreach(suite ${suites})
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  add_executable(${suite}_tests ${sources})
  target_include_directories(${suite}_tests PRIVATE ${PROJECT_SOURCE_DIR}/src .)
  target_compile_options(${suite}_tests PRIVATE -O0)
  target_compile_definitions(${suite}_tests PRIVATE FENCELINE_ROOT="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${suite}_tests PRIVATE fenceline fmt::fmt GTest::gmock GTest::gtest_main)
  add_test(NAME ${suite} COMMAND ${suite}_tests --gtest_brief=1)
endforeach()

target_sources(translate_tests PRIVATE random/random_program.cpp random/sketch.cpp)
target_sources(cpus_tests PRIVATE random/random_program.cpp random/random_algorithm.cpp random/sketch.cpp)
target_sources(programs_tests PRIVATE litmus/expectation.cpp)
target_sources(ptx_tests PRIVATE litmus/expectation.cpp)
target_sources(shaders_tests PRIVATE litmus/expectation.cpp)
target_link_libraries(command_tests PRIVATE nlohmann_json::nlohmann_json)

# The programs that run both natively and in fenceline, each in a namespace of its own.
file(GLOB natives CONFIGURE_DEPENDS parse/native/*.inc)
foreach(native ${natives})
  get_filename_component(name ${native} NAME_WE)
  string(APPEND native_programs "namespace native_${name} {\n#include \"${native}\"\n}\n")
  string(APPEND native_runs "  native_${name}::run();\n  all[\"${name}\"] = std::exchange(shown, {});\n")
endforeach()
configure_file(parse/native.cpp.in native.cpp @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/native.cpp PROPERTIES COMPILE_OPTIONS -w)
target_sources(parse_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/native.cpp)

add_subdirectory(examples)
add_subdirectory(fuzz/libfuzzer)

# These run the programs that were built, through a shell.
foreach(suite command docs package)
  if(FENCELINE_TOOLS AND (FENCELINE_INSTALL OR NOT suite STREQUAL package))
    add_dependencies(${suite}_tests fenceline_command)
  else()
    set_tests_properties(${suite} PROPERTIES DISABLED ON)
  endif()
  target_compile_definitions(${suite}_tests PRIVATE FENCELINE_BUILD="${PROJECT_BINARY_DIR}")
endforeach()
set_tests_properties(package PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS} -O0")

find_program(FENCELINE_BROWSER NAMES chromium chromium-browser google-chrome)
if(FENCELINE_BROWSER AND FENCELINE_TOOLS)
  add_test(NAME browser
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command/browser.sh $<TARGET_FILE:fenceline_command> ${FENCELINE_BROWSER})
endif()

if(TARGET fenceline_bench)
  add_test(NAME benchmark COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command/benchmark.sh $<TARGET_FILE:fenceline_bench>)
endif()

add_subdirectory(layers)
