# find_package(aclang). The project's compilers must be aclang and aclang++ for all but the first.
#
#   aclang::runtime   liboclrt, and the headers <openacc.h> and <aclang/opencl.h>
#   aclang::openmp    offloads OpenMP's target constructs
#   aclang::openacc   offloads OpenACC
get_filename_component(aclang_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
set(aclang_C_COMPILER "${aclang_PREFIX}/bin/aclang")
set(aclang_CXX_COMPILER "${aclang_PREFIX}/bin/aclang++")
if(TARGET aclang::runtime)
  return()
endif()

add_library(aclang::runtime SHARED IMPORTED)
set_target_properties(aclang::runtime PROPERTIES
  IMPORTED_LOCATION "${aclang_PREFIX}/lib/aclang/liboclrt.so.1"
  INTERFACE_INCLUDE_DIRECTORIES "${aclang_PREFIX}/lib/aclang/include")

function(_aclang_add_family name flag)
  add_library(aclang::${name} INTERFACE IMPORTED)
  set_target_properties(aclang::${name} PROPERTIES
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:C,CXX>:${flag}>"
    INTERFACE_LINK_OPTIONS "$<$<LINK_LANGUAGE:C,CXX>:${flag}>")
endfunction()
_aclang_add_family(openmp -fopenmp-targets=spir64)
_aclang_add_family(openacc -fopenacc)
