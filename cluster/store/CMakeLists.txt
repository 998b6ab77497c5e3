find_library(ZOOKEEPER_LIBRARY zookeeper_mt REQUIRED)
regent_library(store PUBLIC regent_sys PRIVATE ${ZOOKEEPER_LIBRARY} Threads::Threads)
target_compile_definitions(regent_store PRIVATE THREADED)
