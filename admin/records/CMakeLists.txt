regent_library(records PUBLIC regent_kafka_client regent_config regent_measure regent_snapshot
                       PRIVATE regent_record_batches)
regent_optimise_less(regent_records 1)
