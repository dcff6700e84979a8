find_package(GTest REQUIRED)
file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit-tests ${unit_sources})
target_link_libraries(unit-tests PRIVATE aclang_driver oclrt_core GTest::gtest_main)
target_compile_options(unit-tests PRIVATE -O0)
set_target_properties(unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
gtest_discover_tests(unit-tests)

add_library(lesser-device MODULE devices/LesserDevice.cpp)
add_library(failing-calls MODULE devices/FailingCalls.cpp)
add_library(access-counter MODULE devices/AccessCounter.cpp)
find_library(ACLANG_LIBOCLGRIND oclgrind REQUIRED)
target_include_directories(access-counter SYSTEM PRIVATE ${ACLANG_LLVM_ROOT}/include)
target_compile_definitions(access-counter PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_compile_options(access-counter PRIVATE -fno-rtti)
# Oclgrind has an LLVM of its own, of which only a header is needed here.
target_compile_definitions(access-counter PRIVATE LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING=1)
target_link_libraries(access-counter PRIVATE ${ACLANG_LIBOCLGRIND})
set_target_properties(lesser-device failing-calls access-counter PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(cuda-stand-in STATIC devices/cuda/StandIn.cpp ${PROJECT_SOURCE_DIR}/oclrt/cuda/CudaDriver.cpp)
target_include_directories(cuda-stand-in SYSTEM PRIVATE devices/cuda)

add_subdirectory(stress)

# Runs folders of programs/ with one form of kernel.
function(add_lit_suite name format)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/programs/)
  add_test(NAME ${name}
    COMMAND ${ACLANG_LLVM_ROOT}/bin/lit --verbose -Dbuild=${PROJECT_BINARY_DIR}
            -Dllvm=${ACLANG_LLVM_ROOT}/bin -Dformat=${format} ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800)
endfunction()

set(kernel_folders openmp polyhedral scop polybench)
foreach(folder IN ITEMS driver devices errors runtime openacc hmpp mic cuda automatic advisor checks tools stress
    ${kernel_folders})
  add_lit_suite(programs.${folder} source ${folder})
endforeach()
add_lit_suite(programs.spir spir ${kernel_folders})

set(ACLANG_SPIRV_ICD "" CACHE STRING "The OpenCL vendors folder of a runtime that takes SPIR-V")
if(ACLANG_SPIRV_ICD)
  get_filename_component(vendors ${ACLANG_SPIRV_ICD} ABSOLUTE BASE_DIR ${PROJECT_SOURCE_DIR})
  add_lit_suite(programs.spirv spirv ${kernel_folders})
  set_tests_properties(programs.spirv PROPERTIES ENVIRONMENT OCL_ICD_VENDORS=${vendors})
endif()
