cmake_minimum_required(VERSION 3.25)
project(cawait VERSION 0.1.0 LANGUAGES C
    DESCRIPTION "async/await and generators for C")

set(CAWAIT_EXECUTABLE "" CACHE FILEPATH "A cawait that runs on this machine; none is built if set")
option(CAWAIT_WERROR "Treat warnings as errors" OFF)
option(CAWAIT_TESTS "Add what the tests need, as the target cawait-test-depends" OFF)
option(CAWAIT_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
# An empty definition agrees with a file that defines the macro itself.
add_compile_definitions(_GNU_SOURCE=)
add_compile_options(-Wall -Wextra $<$<BOOL:${CAWAIT_WERROR}>:-Werror>)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    string(PREPEND CMAKE_C_FLAGS "-O2 -g ")
endif()

set(abi_header "${PROJECT_SOURCE_DIR}/runtime/include/cawait/core/abi.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${abi_header}")
file(STRINGS "${abi_header}" cawait_abi REGEX "^#define CAW__ABI ")
string(REGEX MATCH "[0-9]+$" cawait_abi "${cawait_abi}")
math(EXPR cawait_soversion "${cawait_abi} - 1")

# The build tree is laid out like an installation, so the tool finds its parts in one way only.
include(GNUInstallDirs)
foreach(kind bindir libdir libexecdir includedir datadir)
    string(TOUPPER ${kind} upper)
    set(directory "${CMAKE_INSTALL_${upper}}")
    if(IS_ABSOLUTE "${directory}")
        cmake_path(RELATIVE_PATH directory BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
    endif()
    if(directory MATCHES "^\\.\\.")
        message(FATAL_ERROR "CMAKE_INSTALL_${upper} must lie below CMAKE_INSTALL_PREFIX")
    endif()
    set(cawait_${kind} "${directory}")
endforeach()
cmake_path(GET cawait_includedir PARENT_PATH parent)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${parent}")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/runtime/include"
    "${PROJECT_BINARY_DIR}/${cawait_includedir}" SYMBOLIC)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${cawait_datadir}/cawait")
foreach(room core js)
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/runtime/${room}"
        "${PROJECT_BINARY_DIR}/${cawait_datadir}/cawait/${room}" SYMBOLIC)
endforeach()

# A room's headers are on the include path only of the targets that link to it, so an #include
# against the order of the rooms does not compile.
function(cawait_publish_room target room)
    set(directory "${CMAKE_CURRENT_BINARY_DIR}/rooms/${room}")
    file(MAKE_DIRECTORY "${directory}")
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${room}" "${directory}/${room}" SYMBOLIC)
    target_include_directories(${target} ${ARGN} "${directory}")
endfunction()

if(CAWAIT_EXECUTABLE)
    set_property(GLOBAL PROPERTY CAWAIT_TOOL "${CAWAIT_EXECUTABLE}")
elseif(CMAKE_CROSSCOMPILING)
    find_program(CAWAIT_HOST_TOOL cawait NO_CMAKE_FIND_ROOT_PATH REQUIRED)
    set_property(GLOBAL PROPERTY CAWAIT_TOOL "${CAWAIT_HOST_TOOL}")
else()
    add_subdirectory(tool)
endif()
set_property(GLOBAL PROPERTY CAWAIT_CORE_DIRECTORY "${PROJECT_SOURCE_DIR}/runtime/core")
include(runtime/package/cawait-sources.cmake)

add_subdirectory(runtime)
if(CAWAIT_INSTALL)
    add_subdirectory(runtime/package)
endif()
if(CAWAIT_TESTS)
    add_subdirectory(test)
endif()
