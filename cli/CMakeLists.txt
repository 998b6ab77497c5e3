pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^(broker/|broker_process/|main\\.cpp$)")
add_library(regent_cli STATIC ${sources})
target_link_libraries(regent_cli PUBLIC regent_operations regent_records
                                 PRIVATE regent_broker_process regent_login regent_monitor
                                         regent_desired_files regent_serve regent_transfer
                                         PkgConfig::RE2)
regent_optimise_less(regent_cli 1)

# As everywhere else, a unity build groups files by folder.
set_target_properties(regent_cli PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  get_filename_component(folder ${source} DIRECTORY)
  string(MAKE_C_IDENTIFIER "${folder}" group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${group}")
endforeach()

add_executable(regent main.cpp)
target_link_libraries(regent PRIVATE regent_cli)
set_target_properties(regent PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/kafka-bin)
foreach(name acls configs consumer-groups delete-records get-offsets leader-election log-dirs
             preferred-replica-election reassign-partitions server-start server-stop topics
             transactions)
  set(script kafka-${name}.sh)
  set(path ${PROJECT_BINARY_DIR}/kafka-bin/${script})
  file(REMOVE ${path})  # A link in its place would be written through.
  configure_file(kafka_scripts/stand-in.sh.in ${path} @ONLY)
  # Confluent's packages install the scripts without the suffix.
  file(CREATE_LINK ${script} ${PROJECT_BINARY_DIR}/kafka-bin/kafka-${name} SYMBOLIC)
endforeach()

add_subdirectory(broker_process)
if(REGENT_BROKER)
  add_subdirectory(broker)
endif()
add_subdirectory(packaging)
