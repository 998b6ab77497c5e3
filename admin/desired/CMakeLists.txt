pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
regent_library(desired PUBLIC regent_plan PRIVATE PkgConfig::RE2)
regent_optimise_less(regent_desired 1)
