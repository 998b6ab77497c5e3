regent_test(config regent_model)
