regent_test(records regent_cli)
