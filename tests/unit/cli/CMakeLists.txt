regent_test(cli regent_cli)
target_compile_definitions(test_cli PRIVATE REGENT_KAFKA_BIN="${PROJECT_BINARY_DIR}/kafka-bin")
