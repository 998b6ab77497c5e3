pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)
regent_library(http PUBLIC regent_model regent_security Threads::Threads PRIVATE PkgConfig::HTTPLIB)
