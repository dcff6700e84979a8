aclang_component(aclang_advisor USES aclang_driver PRIVATE nlohmann_json::nlohmann_json EXCLUDE Main.cpp)

add_executable(aclang-advisor Main.cpp)
target_link_libraries(aclang-advisor PRIVATE aclang_advisor)
add_dependencies(aclang-advisor aclang)
configure_file(measure/stopwatch.c ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/aclang-stopwatch.c COPYONLY)
