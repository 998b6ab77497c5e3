regent_library(snapshot PUBLIC regent_config)
