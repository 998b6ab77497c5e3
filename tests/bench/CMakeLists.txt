add_executable(bench_store store.cpp)
set_target_properties(bench_store PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
target_link_libraries(bench_store PRIVATE regent_store regent_net)
