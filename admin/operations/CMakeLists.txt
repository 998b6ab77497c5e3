regent_library(operations PUBLIC regent_controller regent_diagnose regent_http_backend regent_input
                                 regent_log regent_plan regent_records Threads::Threads)
