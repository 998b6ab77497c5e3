regent_library(backend PUBLIC regent_http regent_records regent_rules regent_snapshot_json
                       PRIVATE regent_record_batches)
regent_optimise_less(regent_backend 1)
