pkg_check_modules(RAFT REQUIRED IMPORTED_TARGET raft)
regent_test(quorum regent_quorum regent_sim_world PkgConfig::RAFT)
