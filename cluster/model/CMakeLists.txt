regent_library(model PUBLIC regent_base)
