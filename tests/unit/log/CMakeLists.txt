regent_test(log regent_log regent_sim_world)
