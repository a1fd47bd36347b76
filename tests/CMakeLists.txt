find_package(GTest REQUIRED)
include(GoogleTest)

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

add_subdirectory(examples)
add_subdirectory(fuzz/libfuzzer)
