regent_library(transfer PUBLIC regent_controller regent_store
                        PRIVATE regent_http_backend regent_log regent_quorum)
