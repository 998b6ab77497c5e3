regent_library(cluster_broker PUBLIC regent_config regent_log regent_security
                              PRIVATE regent_controller regent_groups regent_replica regent_wire)
