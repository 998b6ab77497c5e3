regent_test(net regent_net Threads::Threads)
if(REGENT_SANITIZE)
  target_compile_definitions(test_net PRIVATE REGENT_SANITIZED)
endif()
