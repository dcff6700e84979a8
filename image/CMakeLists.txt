aclang_component(aclang_image PRIVATE nlohmann_json::nlohmann_json)
