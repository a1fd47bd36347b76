# A project of its own, as a user of the library would write it.
cmake_minimum_required(VERSION 3.22)
project(fenceline_examples LANGUAGES CXX)

if(NOT TARGET fenceline::fenceline)
  find_package(fenceline 0.1 REQUIRED)
endif()

foreach(example check_file transformation)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE fenceline::fenceline)
endforeach()
