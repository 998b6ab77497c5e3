regent_test(snapshot regent_snapshot)
