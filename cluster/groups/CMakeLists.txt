regent_library(groups PUBLIC regent_config regent_wire)
