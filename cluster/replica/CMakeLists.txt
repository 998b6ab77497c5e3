regent_library(replica PUBLIC regent_config)
