regent_library(measure PUBLIC regent_base)
