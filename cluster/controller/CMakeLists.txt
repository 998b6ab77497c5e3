regent_library(controller PUBLIC regent_config)
