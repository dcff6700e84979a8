set(entry_points Entry.cpp automatic/Calls.cpp check/Calls.cpp hmpp/Directives.cpp mic/Directives.cpp
  opencl/Handles.cpp
  openacc/Directives.cpp openacc/Routines.cpp openmp/Constructs.cpp openmp/Interop.cpp openmp/Routines.cpp)
aclang_component(oclrt_core
  USES aclang_costmodel aclang_image aclang_targets
  PRIVATE OpenCL::OpenCL Threads::Threads nlohmann_json::nlohmann_json
  EXCLUDE ${entry_points} cuda/CudaDriver.cpp
    helpers/BuildBinaryMain.cpp helpers/ListDevices.cpp helpers/PrebuildMain.cpp)
set_source_files_properties(native/HostCores.cpp PROPERTIES COMPILE_OPTIONS -fopenmp)
target_link_libraries(oclrt_core PRIVATE ${ACLANG_LIBOMP})

add_library(oclrt SHARED ${entry_points})
target_link_libraries(oclrt PRIVATE oclrt_core ${ACLANG_LIBOMP})
# libomp defines some of the same routines, and they call back into ours.
target_link_options(oclrt PRIVATE LINKER:-Bsymbolic-functions LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
if(NOT ACLANG_SANITIZERS)
  target_link_options(oclrt PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(oclrt PROPERTIES SOVERSION 1)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*.h)
foreach(header IN LISTS headers)
  configure_file(${header} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${header} COPYONLY)
endforeach()

if(NOT CMAKE_CROSSCOMPILING)
  find_package(CUDAToolkit QUIET)
endif()
if(CUDAToolkit_FOUND)
  add_library(oclrt-cuda STATIC cuda/CudaDriver.cpp)
  target_include_directories(oclrt-cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  set_target_properties(oclrt-cuda PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
endif()

function(add_helper name source)
  add_executable(${name} helpers/${source})
  target_link_libraries(${name} PRIVATE oclrt)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
endfunction()
add_helper(aclang-build-binary BuildBinaryMain.cpp)
add_helper(aclang-list-devices ListDevices.cpp)
add_helper(aclang-prebuild PrebuildMain.cpp)
