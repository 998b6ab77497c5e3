# consensus.cpp works around the faults of this version, so another needs a new review. Where the
# system has another, .ci/setup.sh builds this one in the build folder or the folder above it.
list(APPEND CMAKE_PREFIX_PATH ${PROJECT_BINARY_DIR}/libraft ${PROJECT_BINARY_DIR}/../libraft)
pkg_check_modules(LIBRAFT REQUIRED IMPORTED_TARGET GLOBAL raft=0.22.1)
regent_library(quorum PUBLIC regent_store regent_log PRIVATE PkgConfig::LIBRAFT)
