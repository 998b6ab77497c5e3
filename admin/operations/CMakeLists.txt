regent_library(operations PUBLIC regent_model regent_log Threads::Threads
  $<TARGET_NAME_IF_EXISTS:regent_backend> $<TARGET_NAME_IF_EXISTS:regent_snapshot>
  $<TARGET_NAME_IF_EXISTS:regent_plan> $<TARGET_NAME_IF_EXISTS:regent_diagnose>
  $<TARGET_NAME_IF_EXISTS:regent_input> $<TARGET_NAME_IF_EXISTS:regent_controller>)
