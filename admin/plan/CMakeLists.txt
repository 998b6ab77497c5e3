# Only LEMON's templates are used, so there is nothing to link.
find_path(LEMON_INCLUDE_DIR lemon/network_simplex.h REQUIRED)
regent_library(plan PUBLIC regent_rules)
target_include_directories(regent_plan SYSTEM PUBLIC ${LEMON_INCLUDE_DIR})
