find_package(OpenSSL 3 REQUIRED)
regent_library(security PUBLIC regent_config PRIVATE regent_wire OpenSSL::SSL)
