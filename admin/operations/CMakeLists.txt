regent_library(operations PUBLIC regent_controller regent_diagnose regent_backend regent_input
                                 regent_plan regent_record_batches regent_records regent_desired
                                 regent_security)
