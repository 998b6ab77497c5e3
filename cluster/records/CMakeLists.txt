pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET zlib snappy liblz4 libzstd)
regent_library(record_batches PUBLIC regent_base PRIVATE PkgConfig::CODECS)
