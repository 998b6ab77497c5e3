regent_test(api regent_http regent_operations)
