regent_library(groups PUBLIC regent_model regent_wire)
