find_package(spdlog REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(regent-broker ${sources})
target_link_libraries(regent-broker PRIVATE regent_broker_api regent_broker_process
                      regent_cluster_broker regent_net regent_quorum regent_transfer spdlog::spdlog)
set_target_properties(regent-broker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
