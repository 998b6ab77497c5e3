regent_library(wire PUBLIC regent_model)
