cmake_minimum_required(VERSION 3.25)
project(routines C)
find_package(OpenACC REQUIRED)

add_library(sums SHARED ../../routines.c)
target_compile_definitions(sums PRIVATE LIBRARY)
target_link_libraries(sums PUBLIC OpenACC::OpenACC_C)
add_executable(routines ../../routines.c)
target_link_libraries(routines PRIVATE sums)
