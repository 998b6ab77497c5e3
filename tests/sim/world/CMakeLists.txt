regent_library(sim_world PUBLIC regent_base PRIVATE regent_store)
