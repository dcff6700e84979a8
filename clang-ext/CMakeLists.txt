aclang_component(aclang_clang_ext USES aclang_ir aclang_image PRIVATE aclang_llvm ${ACLANG_LIBCLANG})

# The C files of support/ go into the compiler as text.
foreach(part IN ITEMS bits complex heap locks strings)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS support/${part}.c)
  file(READ support/${part}.c support_${part})
endforeach()
configure_file(support/SupportSource.h.in SupportSource.h @ONLY)
target_include_directories(aclang_clang_ext PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
