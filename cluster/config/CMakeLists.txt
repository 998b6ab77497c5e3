regent_library(config PUBLIC regent_model)
