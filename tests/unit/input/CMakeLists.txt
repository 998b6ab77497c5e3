regent_test(input regent_input)
