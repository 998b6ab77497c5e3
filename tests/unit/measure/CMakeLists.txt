regent_test(measure regent_measure)
