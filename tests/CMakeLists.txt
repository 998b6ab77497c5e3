find_package(doctest REQUIRED)

add_library(regent_test_main STATIC test_main.cpp)
target_link_libraries(regent_test_main PUBLIC doctest::doctest regent_base)
regent_optimise_less(regent_test_main 0)
target_compile_definitions(regent_test_main PUBLIC
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS)

add_custom_target(unit_tests)

# Makes the doctest program test_NAME from the sources in the calling folder.
function(regent_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  target_link_libraries(test_${name} PRIVATE regent_test_main ${ARGN})
  regent_optimise_less(test_${name} 0)
  add_dependencies(unit_tests test_${name})
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

regent_add_folders(${CMAKE_CURRENT_SOURCE_DIR})
regent_add_folders(${CMAKE_CURRENT_SOURCE_DIR}/unit)
