pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
regent_library(base PUBLIC fmt::fmt nlohmann_json::nlohmann_json PRIVATE PkgConfig::ISAL)
target_include_directories(regent_base SYSTEM PUBLIC ${UTFCPP_INCLUDE_DIR})
target_compile_definitions(regent_base PUBLIC REGENT_VERSION="${PROJECT_VERSION}")
# C++20's strings cannot grow without clearing, which took a quarter of a consumer's fetch.
set_source_files_properties(grow_bytes.cpp PROPERTIES COMPILE_OPTIONS -std=c++2b)
