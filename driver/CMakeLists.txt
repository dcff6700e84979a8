aclang_component(aclang_driver
  USES aclang_clang_ext aclang_codegen aclang_costmodel aclang_polyhedral aclang_llvm
  EXCLUDE Main.cpp)
configure_file(Config.h.in ${PROJECT_BINARY_DIR}/include/driver/Config.h)

add_executable(aclang Main.cpp)
target_link_libraries(aclang PRIVATE aclang_driver)
add_dependencies(aclang aclang-build-binary aclang-list-devices aclang-prebuild)
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK aclang ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/aclang++ SYMBOLIC)
set(programs ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
configure_file(${PROJECT_SOURCE_DIR}/cmake/toolchain.cmake.in ${PROJECT_BINARY_DIR}/toolchain.cmake @ONLY)
