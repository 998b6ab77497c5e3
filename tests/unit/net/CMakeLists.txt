regent_test(net regent_net Threads::Threads)
