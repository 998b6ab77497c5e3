regent_test(monitor regent_monitor)
