# The list of requests is made from cluster/wire, so that a new message cannot be left out.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/cluster/wire/*.h)
foreach(header IN LISTS headers)
  file(STRINGS ${PROJECT_SOURCE_DIR}/${header} lines REGEX "^struct [A-Za-z]+Request {")
  string(REGEX MATCHALL "[A-Za-z]+Request" requests "${lines}")
  if(requests)
    string(APPEND request_includes "#include \"${header}\"\n")
  endif()
  foreach(request IN LISTS requests)
    string(APPEND request_visits "  visit(wire::${request}{});\n")
  endforeach()
endforeach()
configure_file(all_requests.h.in ${PROJECT_BINARY_DIR}/generated/tests/fuzz/all_requests.h @ONLY)
add_library(regent_all_requests INTERFACE)
target_include_directories(regent_all_requests INTERFACE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(regent_all_requests INTERFACE regent_wire)

if(NOT REGENT_FUZZ)
  regent_test(fuzz regent_all_requests regent_cluster_broker regent_input regent_sim_world
              regent_security regent_snapshot_json)
  return()
endif()

# Makes fuzz_NAME. It takes single files from the large libraries, which are slow to instrument.
function(regent_fuzzer name)
  cmake_parse_arguments(ARG "" "" "LIBRARIES;SOURCES" ${ARGN})
  list(TRANSFORM ARG_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)
  add_executable(fuzz_${name} libfuzzer/entry.cpp ${name}_target.cpp ${ARG_SOURCES})
  set_target_properties(fuzz_${name} PROPERTIES UNITY_BUILD OFF
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  target_compile_definitions(fuzz_${name} PRIVATE REGENT_FUZZ_TARGET=${name}_target)
  target_link_libraries(fuzz_${name} PRIVATE ${ARG_LIBRARIES})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

regent_fuzzer(wire LIBRARIES regent_all_requests regent_config
              SOURCES cluster/broker/peer_messages.cpp)
regent_fuzzer(batch LIBRARIES regent_log)
regent_fuzzer(recovery LIBRARIES regent_log
              SOURCES tests/fuzz/folder_image.cpp
                      tests/sim/world/scheduler.cpp tests/sim/world/sim_loop.cpp
                      tests/sim/world/sim_disk.cpp tests/sim/world/sim_file_data.cpp
                      tests/sim/world/sim_file_tree.cpp)
regent_fuzzer(plan LIBRARIES regent_input regent_snapshot_json)
regent_fuzzer(properties LIBRARIES regent_config)
regent_fuzzer(jks LIBRARIES regent_security)
