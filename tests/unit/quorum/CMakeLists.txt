regent_test(quorum regent_quorum regent_sim_world PkgConfig::LIBRAFT)
