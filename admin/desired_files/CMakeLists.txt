pkg_check_modules(YAML_CPP REQUIRED IMPORTED_TARGET yaml-cpp)
regent_library(desired_files PUBLIC regent_desired PRIVATE regent_sys PkgConfig::YAML_CPP)
regent_optimise_less(regent_desired_files 1)
