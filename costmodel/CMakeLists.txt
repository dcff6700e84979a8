aclang_component(aclang_costmodel PRIVATE nlohmann_json::nlohmann_json)

# The shipped model goes into the library as text.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pocl.json)
file(READ pocl.json shipped_model)
configure_file(ShippedModel.h.in ShippedModel.h @ONLY)
target_include_directories(aclang_costmodel PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
