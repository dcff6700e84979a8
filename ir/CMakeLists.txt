aclang_component(aclang_ir)
