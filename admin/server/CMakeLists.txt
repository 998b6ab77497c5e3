regent_library(server PUBLIC regent_snapshot PRIVATE regent_http)
