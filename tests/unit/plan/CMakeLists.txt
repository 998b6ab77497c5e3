regent_test(plan regent_plan regent_controller)
