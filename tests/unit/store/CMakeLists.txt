regent_test(store regent_store regent_net Threads::Threads)
