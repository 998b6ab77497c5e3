# What `cmake --install` and the Debian package hold. docs/installing.md lists it for users.

# The programs find each other and the stand-ins as they do in the build folder, so that
# layout is kept under lib/regent, and only links go on the PATH.
install(DIRECTORY ${PROJECT_BINARY_DIR}/kafka-bin DESTINATION lib/regent USE_SOURCE_PERMISSIONS)

function(regent_install_link target link)
  get_filename_component(name ${link} NAME)
  get_filename_component(folder ${link} DIRECTORY)
  file(CREATE_LINK ${target} ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${folder})
endfunction()

install(FILES regent-serve.service DESTINATION lib/systemd/system)
install(FILES serve.env DESTINATION share/regent)

set(programs regent)
if(REGENT_BROKER)
  list(APPEND programs regent-broker)
  install(FILES regent-broker.service DESTINATION lib/systemd/system)
  install(FILES server.properties DESTINATION share/regent)
endif()
foreach(program IN LISTS programs)
  install(TARGETS ${program} DESTINATION lib/regent/bin)
  regent_install_link(../lib/regent/bin/${program} bin/${program})
  install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME ${program})
endforeach()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/schemas DESTINATION share/regent)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples DESTINATION share/regent
        PATTERN quickstart EXCLUDE
        PATTERN *.sh PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                 WORLD_READ WORLD_EXECUTE)

# Debian's zsh looks in the first under /usr, and any zsh in the second under other prefixes.
install(FILES completion.zsh RENAME _regent COMPONENT debian EXCLUDE_FROM_ALL
        DESTINATION share/zsh/vendor-completions)
install(FILES completion.zsh RENAME _regent COMPONENT elsewhere DESTINATION share/zsh/site-functions)

install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/regent)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/regent)
install(FILES ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION share/doc/regent)
# A libraft that was built from source is linked statically, so its licence must go with the broker.
if(EXISTS ${LIBRAFT_PREFIX}/copyright)
  install(FILES ${LIBRAFT_PREFIX}/copyright DESTINATION share/doc/regent RENAME copyright.libraft)
endif()
# The manual links to these.
regent_install_link(../../regent/schemas share/doc/regent/schemas)
regent_install_link(../../regent/examples share/doc/regent/examples)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} regent Unspecified /
                                 ${PROJECT_BINARY_DIR} regent debian /)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "Regent maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "operations toolkit for Kafka clusters, with its own broker")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Regent elects leaders, reassigns replicas, rolls and retires \
brokers and\nexplains failures, on Apache Kafka or on its own broker.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS passwd)  # It has useradd.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "default-jre-headless, jq, kcat, libzookeeper-java")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
