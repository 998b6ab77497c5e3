# libraft/ works round this version's faults through its structs, so another needs a new review.
pkg_check_modules(RAFT REQUIRED IMPORTED_TARGET raft=0.15.0)
regent_library(quorum PUBLIC regent_store regent_log PRIVATE PkgConfig::RAFT)
