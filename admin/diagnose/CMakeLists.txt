regent_library(diagnose PUBLIC regent_rules PRIVATE regent_plan)
