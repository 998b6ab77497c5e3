regent_test(replica regent_replica)
