# `cpack` in the build directory makes a Debian package.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The cawait project")
set(CPACK_PACKAGE_DESCRIPTION "A build step that rewrites async functions and generators into state
machines in plain C, and a small runtime for tasks, timers and I/O.")
set(CPACK_STRIP_FILES OFF) # the gdb script reads the runtime's types
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

# dpkg-shlibdeps adds the libraries. These are what the tool runs, and what a program links.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${clang_major}, gcc | c-compiler, libc6-dev")
if(uring IN_LIST cawait_needs)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", liburing-dev")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libssl-dev, libcurl4-openssl-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, gdb, graphviz, pkg-config")
include(CPack)
