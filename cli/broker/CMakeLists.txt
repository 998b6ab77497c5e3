# What `regent local` and the start and stop scripts share with the broker.
add_library(regent_broker_process STATIC card.cpp command_line.cpp)
target_link_libraries(regent_broker_process PUBLIC regent_model)
target_link_libraries(regent_cli PRIVATE regent_broker_process regent_net regent_transfer)

find_package(spdlog REQUIRED)
add_executable(regent-broker broker_log.cpp main.cpp serve.cpp)
target_link_libraries(regent-broker PRIVATE regent_broker_process regent_cluster_broker regent_log
                      regent_net regent_quorum regent_server spdlog::spdlog)
target_compile_definitions(regent-broker PRIVATE REGENT_VERSION="${PROJECT_VERSION}")
set_target_properties(regent-broker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
