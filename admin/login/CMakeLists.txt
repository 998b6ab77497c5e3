regent_library(login PUBLIC regent_http)
regent_optimise_less(regent_login 1)
