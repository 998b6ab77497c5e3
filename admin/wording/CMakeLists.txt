regent_library(wording PUBLIC regent_config)
