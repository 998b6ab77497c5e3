cmake_minimum_required(VERSION 3.25)
project(regent VERSION 0.1.0 LANGUAGES CXX)

option(REGENT_BROKER "Build regent-broker as well as the tools" ON)
option(REGENT_TESTS "Build the tests, which need the broker" ${REGENT_BROKER})
set(REGENT_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
option(REGENT_FUZZ "Build the libFuzzer programs, with clang (see tests/fuzz/run)" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# No NDEBUG: assertions stay in release builds.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

# Parsing library headers is most of the compile and lint time, so files are compiled in groups.
# -DCMAKE_UNITY_BUILD=OFF gives quicker rebuilds while editing.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each folder's files in groups")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# .ci/run makes these errors. A newer compiler's warnings must not stop a user's build.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
# Keeps the checkout's path out of the programs, which also lets ccache serve another checkout.
add_compile_options($<$<CONFIG:Release,Sanitize>:-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ 12 raises these falsely inside std::string and std::optional when optimising.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
else()
  # libstdc++ 12 trips clang's deprecation warning inside std::ranges::stable_sort. g++ checks ours.
  add_compile_options(-Wno-deprecated-declarations)
endif()

if(REGENT_SANITIZE)
  # The assertions catch an index past the end of a view, which may still lie in valid memory.
  add_compile_options(-fsanitize=${REGENT_SANITIZE} -fno-sanitize-recover=all -g1
                      -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${REGENT_SANITIZE})
endif()
if(REGENT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# Makes the library regent_NAME from the sources under the calling folder.
function(regent_library name)
  cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(regent_${name} STATIC ${sources})
  target_include_directories(regent_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(regent_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# For code whose speed hardly matters, and which takes longest to optimise.
function(regent_optimise_less target level)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O${level}>)
endfunction()

# What only regent-broker may link. .ci/includes reads this line.
set(broker_only "cluster/(broker|groups|log|loop|net|quorum|replica|store)|admin/broker_api|cli/broker")

# Adds every folder directly under `parent` that has a CMakeLists.txt.
function(regent_add_folders parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    if(REGENT_BROKER OR NOT folder MATCHES "/(${broker_only})$")
      add_subdirectory(${folder})
    endif()
  endforeach()
endfunction()

regent_add_folders(${PROJECT_SOURCE_DIR}/cluster)
regent_add_folders(${PROJECT_SOURCE_DIR}/admin)
add_subdirectory(cli)
add_subdirectory(man)
if(REGENT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
