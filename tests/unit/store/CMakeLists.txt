regent_test(store regent_quorum regent_net Threads::Threads)
