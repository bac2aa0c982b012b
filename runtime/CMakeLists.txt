add_library(cawait-headers INTERFACE)
target_include_directories(cawait-headers INTERFACE
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
    "$<INSTALL_INTERFACE:${cawait_includedir}>")
set_target_properties(cawait-headers PROPERTIES EXPORT_NAME headers)
add_library(cawait::headers ALIAS cawait-headers)
set(exported cawait-headers)

# Each directory of C files is a room.
file(GLOB rooms CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*.c)
list(TRANSFORM rooms REPLACE "/.*" "")
list(REMOVE_DUPLICATES rooms)

# Beside the public headers, a room may include those of the rooms listed for it. One that has no
# list is a system's, and may include any.
foreach(room IN LISTS rooms)
    set(uses_${room} ${rooms})
endforeach()
set(uses_core)
set(uses_tls)
set(uses_sched core)
set(uses_bare sched core)
set(uses_hosted sched backend windows core)
set(uses_posix hosted sched backend windows core)
set(uses_offload backend posix windows sched core)
set(uses_io backend posix windows core)
set(uses_http backend posix)
set(uses_tls backend)

set(flags_of_sim -Os) # every program carries it, and few run it

# Which rooms make up each library, and what those need of the system. A file that is not for the
# target compiles to nothing.
set(libraries cawait)
set(rooms_cawait ${rooms})
list(REMOVE_ITEM rooms_cawait tls http)
set(has_shared_libraries OFF)
if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
    list(REMOVE_ITEM rooms_cawait hosted posix backend offload threads sim io)
    # The scheduler needs an int of 32 bits.
    if(CMAKE_SIZEOF_VOID_P LESS 4)
        set(rooms_cawait core)
    endif()
    set(room_flags -ffreestanding -ffunction-sections -fdata-sections)
elseif(CMAKE_SYSTEM_NAME STREQUAL "WASI")
    list(REMOVE_ITEM rooms_cawait backend offload threads sim io)
    set(room_flags)
elseif(WIN32)
    set(room_flags -ffunction-sections -fdata-sections)
    set(needs_cawait ws2_32)
else()
    set(has_shared_libraries ON)
    # Compiled once for both kinds of library; a static link relaxes what it does not need.
    set(room_flags -fPIC -fno-semantic-interposition)
    list(APPEND room_flags -g) # the gdb script reads the runtime's types
    list(APPEND room_flags "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=") # for async backtraces
    find_package(Threads REQUIRED)
    set(needs_cawait Threads::Threads)

    option(CAWAIT_WITH_LIBURING "Build the io_uring back end if liburing is found" ON)
    option(CAWAIT_WITH_TLS "Build cawait-tls if OpenSSL is found" ON)
    option(CAWAIT_WITH_HTTP "Build cawait-http if libcurl is found" ON)
    if(CAWAIT_WITH_LIBURING)
        include(CheckSymbolExists)
        set(CMAKE_REQUIRED_LIBRARIES uring)
        set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
        check_symbol_exists(io_uring_get_events liburing.h CAWAIT_HAVE_LIBURING)
    endif()
    if(CAWAIT_WITH_LIBURING AND CAWAIT_HAVE_LIBURING)
        list(APPEND room_flags -DCAW_HAVE_LIBURING)
        list(APPEND needs_cawait uring)
    endif()
    if(CAWAIT_WITH_TLS)
        find_package(OpenSSL 3)
    endif()
    if(CAWAIT_WITH_TLS AND OpenSSL_FOUND)
        list(APPEND libraries cawait-tls)
        set(rooms_cawait-tls tls)
        set(needs_cawait-tls OpenSSL::SSL)
    endif()
    if(CAWAIT_WITH_HTTP)
        find_package(CURL 7.87)
    endif()
    if(CAWAIT_WITH_HTTP AND CURL_FOUND)
        list(APPEND libraries cawait-http)
        set(rooms_cawait-http http)
        set(needs_cawait-http CURL::libcurl)
    endif()
endif()

# Part of compile_rooms, whose variables it uses.
macro(add_objects name sources transformed)
    if(NOT "${sources}" STREQUAL "")
        add_library(${name} OBJECT EXCLUDE_FROM_ALL ${sources})
        target_compile_options(${name} PRIVATE ${room_flags} ${flags_of_${room}} ${flags})
        target_link_libraries(${name} PRIVATE cawait-headers ${needs_${library}})
        foreach(used ${room} ${uses_${room}})
            cawait_publish_room(${name} ${used} PRIVATE)
        endforeach()
        if(NOT "${flags}" STREQUAL "")
            set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
        endif()
        if(${transformed})
            _cawait_transform(${name} ${sources})
        else()
            set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET hidden)
        endif()
        list(APPEND objects $<TARGET_OBJECTS:${name}>)
    endif()
endmacro()

# Sets `async` to those of the files that include the short words. `cawait cc` tells them so too.
function(find_async_files)
    set(async)
    foreach(file IN LISTS ARGN)
        file(STRINGS "${file}" words REGEX "^#include <cawait(/keywords)?\\.h>")
        if(words)
            list(APPEND async "${file}")
        endif()
    endforeach()
    set(async "${async}" PARENT_SCOPE)
endfunction()

# Sets `objects`, for add_runtime_library.
function(compile_rooms library variant flags)
    set(objects)
    foreach(room IN LISTS rooms_${library})
        file(GLOB plain CONFIGURE_DEPENDS ${room}/*.c)
        find_async_files(${plain})
        list(REMOVE_ITEM plain ${async} "")
        add_objects(${variant}-${room} "${plain}" OFF)
        add_objects(${variant}-${room}-async "${async}" ON)
    endforeach()
    set(objects ${objects} PARENT_SCOPE)
endfunction()

function(add_runtime_library target kind library public_name)
    add_library(${target} ${kind} ${objects})
    add_library(cawait::${public_name} ALIAS ${target})
    set(directory "$<1:${PROJECT_BINARY_DIR}/${cawait_libdir}>")
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME ${library} EXPORT_NAME ${public_name} LINKER_LANGUAGE C
        ARCHIVE_OUTPUT_DIRECTORY "${directory}" LIBRARY_OUTPUT_DIRECTORY "${directory}")
    target_link_libraries(${target} PUBLIC cawait-headers PRIVATE ${needs_${library}})
    set(exported ${exported} ${target} PARENT_SCOPE)
endfunction()

include(package/exports.cmake)
foreach(library IN LISTS libraries)
    compile_rooms(${library} cawait-runtime "")
    string(REPLACE "cawait-" "" short_name ${library})
    add_runtime_library(${library}-static STATIC ${library} ${short_name})
    if(NOT has_shared_libraries)
        break()
    endif()
    string(REPLACE "cawait-" "" shared_name ${library}-shared)
    add_runtime_library(${library}-shared SHARED ${library} ${shared_name})
    set(export_map "${CMAKE_CURRENT_BINARY_DIR}/${library}.map")
    write_version_script(${library} "${export_map}")
    target_link_options(${library}-shared PRIVATE "LINKER:--version-script=${export_map}")
    # Threads and hooks, ours and those of OpenSSL and libcurl, outlive a dlclose.
    target_link_options(${library}-shared PRIVATE "LINKER:-z,nodelete")
    # A program holds one runtime: a shared library's need of it overrides the program's own choice.
    set_target_properties(${library}-shared PROPERTIES
        VERSION ${cawait_soversion}.${PROJECT_VERSION} SOVERSION ${cawait_soversion}
        LINK_DEPENDS "${export_map}"
        INTERFACE_LINK_LIBRARIES_DIRECT cawait::${shared_name}
        INTERFACE_LINK_LIBRARIES_DIRECT_EXCLUDE cawait::${short_name})
    if(NOT library STREQUAL "cawait")
        target_link_libraries(${library}-static PUBLIC cawait-static)
        target_link_libraries(${library}-shared PUBLIC cawait-shared)
        set_target_properties(${library}-shared PROPERTIES INSTALL_RPATH "$ORIGIN")
    endif()
endforeach()

# The runtime as plain C, for those who have no cawait and for cawait_sources(FREESTANDING).
get_property(plain_directory GLOBAL PROPERTY CAWAIT_PLAIN_DIRECTORY)
set(units core scheduler system io)
list(TRANSFORM units REPLACE ".+" "${plain_directory}/cawait-\\0.c")
file(GLOB sources CONFIGURE_DEPENDS */*.c)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h *.mjs)
find_async_files(${sources})
_cawait_find_tool()
add_custom_command(OUTPUT ${units}
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${plain_directory}" "-DTOOL=${tool}" -DABI=${cawait_abi}
        "-DROOMS=${rooms}" "-DASYNC=${async}" -P "${CMAKE_CURRENT_SOURCE_DIR}/package/plain.cmake"
    DEPENDS package/plain.cmake ${sources} ${headers} "${tool}" ${parts}
    COMMENT "Writing the runtime as plain C" VERBATIM)
add_custom_target(cawait-plain ALL DEPENDS ${units})
if(TARGET cawait-driver)
    add_dependencies(cawait-plain cawait-driver)
endif()

# `cawait cc -L DIRECTORY` links these in place of the plain ones.
if(CAWAIT_TESTS AND NOT CMAKE_CROSSCOMPILING)
    set(flags_asan -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    set(flags_tsan -O1 -fsanitize=thread)
    foreach(variant asan tsan)
        foreach(library IN LISTS libraries)
            compile_rooms(${library} cawait-${variant} "${flags_${variant}}")
            add_library(${library}-${variant} STATIC EXCLUDE_FROM_ALL ${objects})
            set_target_properties(${library}-${variant} PROPERTIES
                OUTPUT_NAME ${library} LINKER_LANGUAGE C
                ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test/${variant}")
            list(APPEND instrumented ${library}-${variant})
        endforeach()
    endforeach()
endif()

set(cawait_rooms ${rooms} PARENT_SCOPE)
set(cawait_libraries ${libraries} PARENT_SCOPE)
set(cawait_needs ${needs_cawait} PARENT_SCOPE)
set(cawait_exported ${exported} PARENT_SCOPE)
set(cawait_instrumented ${instrumented} PARENT_SCOPE)
