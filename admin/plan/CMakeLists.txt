# Only LEMON's templates are used, so there is nothing to link.
find_path(LEMON_INCLUDE_DIR lemon/network_simplex.h REQUIRED)
regent_library(plan PUBLIC regent_rules)
target_include_directories(regent_plan SYSTEM PUBLIC ${LEMON_INCLUDE_DIR})
# Unoptimised and under sanitizers, the search makes its tests take many minutes.
target_compile_options(regent_plan PRIVATE $<$<CONFIG:Sanitize>:-O2>)
