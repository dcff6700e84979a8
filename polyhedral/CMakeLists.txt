aclang_component(aclang_polyhedral USES aclang_ir aclang_targets PRIVATE aclang_isl Threads::Threads)
