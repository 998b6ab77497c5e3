pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
regent_library(base PUBLIC fmt::fmt nlohmann_json::nlohmann_json PRIVATE PkgConfig::ISAL)
target_compile_definitions(regent_base PUBLIC REGENT_VERSION="${PROJECT_VERSION}")
