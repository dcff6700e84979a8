aclang_component(aclang_clang_ext USES aclang_ir PRIVATE aclang_llvm ${ACLANG_LIBCLANG})
