regent_library(input PUBLIC regent_sys)
