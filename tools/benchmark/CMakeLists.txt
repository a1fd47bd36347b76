find_package(benchmark REQUIRED)
find_package(Boost REQUIRED)
find_package(nlohmann_json REQUIRED)

# It only starts other programs and waits for them, so it is compiled for a short build.
add_executable(fenceline_bench checkers.cpp families.cpp launches.cpp main.cpp measure.cpp structures.cpp)
target_compile_options(fenceline_bench PRIVATE -O0)
target_include_directories(fenceline_bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fenceline_bench PRIVATE fenceline Boost::boost CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
add_dependencies(fenceline_bench fenceline_command)

add_executable(fenceline_kernels kernels.cpp)
target_include_directories(fenceline_kernels PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fenceline_kernels PRIVATE fenceline benchmark::benchmark)
