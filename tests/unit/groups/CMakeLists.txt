regent_test(groups regent_groups)
