# cawait_sources(<target> [NO_HEAP] [FREESTANDING] [HEADERS] [ADOPT [--plain=NAME]...] <file>...)
#
# Adds the files to the target, has them transformed, and links the runtime.
#   NO_HEAP       refuses any call that would allocate a frame
#   FREESTANDING  compiles the core and the scheduler with the target's flags, and links no runtime
#   HEADERS       writes <stem>_co.h for each file, for callers in plain C and C++
#   ADOPT         builds all the target's C files by a list from `cawait adopt`, kept current
#
# The tool runs as the target's compiler launcher. So it sees exactly the compiler's flags, and
# depfiles and compile_commands.json name the real sources.
cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

# Sets `tool`, and `parts` to the other files that decide its output.
function(_cawait_find_tool)
    get_property(tool GLOBAL PROPERTY CAWAIT_TOOL)
    get_property(parts GLOBAL PROPERTY CAWAIT_TOOL_PARTS)
    if(NOT parts)
        cmake_path(GET tool PARENT_PATH directory)
        file(GLOB parts "${directory}/../lib*/cawait/cawait-passes")
    endif()
    set(tool "${tool}" PARENT_SCOPE)
    set(parts "${parts}" PARENT_SCOPE)
endfunction()

function(_cawait_transform target)
    _cawait_find_tool()
    get_property(launcher TARGET ${target} PROPERTY C_COMPILER_LAUNCHER)
    if(NOT tool IN_LIST launcher)
        set_property(TARGET ${target} PROPERTY C_COMPILER_LAUNCHER "${tool}" cc -- ${launcher})
    endif()
    set_property(SOURCE ${ARGN} TARGET_DIRECTORY ${target}
        APPEND PROPERTY OBJECT_DEPENDS "${tool}" ${parts})
    if(TARGET cawait-driver)
        add_dependencies(${target} cawait-driver)
    endif()
endfunction()

function(_cawait_add_option target option)
    get_property(launcher TARGET ${target} PROPERTY C_COMPILER_LAUNCHER)
    list(FIND launcher -- end)
    list(INSERT launcher ${end} "${option}")
    set_property(TARGET ${target} PROPERTY C_COMPILER_LAUNCHER ${launcher})
endfunction()

# Sets `sources` to the target's files, but for those that a generator expression names.
function(_cawait_source_paths target)
    get_property(names TARGET ${target} PROPERTY SOURCES)
    get_property(source_directory TARGET ${target} PROPERTY SOURCE_DIR)
    get_property(binary_directory TARGET ${target} PROPERTY BINARY_DIR)
    string(REPLACE "$<" "_CAWAIT_EXPRESSION$<" names "${names}")
    string(GENEX_STRIP "${names}" names)
    list(FILTER names EXCLUDE REGEX "_CAWAIT_EXPRESSION")
    set(sources)
    foreach(name IN LISTS names)
        cmake_path(ABSOLUTE_PATH name BASE_DIRECTORY "${source_directory}" OUTPUT_VARIABLE path)
        if(NOT EXISTS "${path}")
            cmake_path(ABSOLUTE_PATH name BASE_DIRECTORY "${binary_directory}" OUTPUT_VARIABLE path)
        endif()
        list(APPEND sources "${path}")
    endforeach()
    set(sources "${sources}" PARENT_SCOPE)
endfunction()

# Runs at the end of the directory, when the target has all its sources. The target's objects pick
# its commands out of compile_commands.json, so the analysis too sees exactly the compiler's flags.
# An unchanged list keeps its time, so a stamp stands for the run.
function(_cawait_write_list target)
    _cawait_find_tool()
    get_property(list TARGET ${target} PROPERTY _CAWAIT_LIST)
    get_property(plain TARGET ${target} PROPERTY _CAWAIT_PLAIN)
    _cawait_source_paths(${target})
    get_property(before TARGET ${target} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
    list(FILTER before EXCLUDE REGEX "^${target}-(adopt$|headers-)")
    set(database "${CMAKE_BINARY_DIR}/compile_commands.json")
    add_custom_command(OUTPUT "${list}.stamp" BYPRODUCTS "${list}"
        COMMAND "${tool}" adopt -o "${list}" ${plain} -MD -MQ "${list}.stamp"
            -p "${database}" "$<TARGET_OBJECTS:${target}>"
        COMMAND "${CMAKE_COMMAND}" -E touch "${list}.stamp"
        DEPENDS ${sources} "${database}" "${tool}" ${parts} ${before}
        DEPFILE "${list}.d"
        COMMENT "Adopting ${target}"
        COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(${target}-adopt DEPENDS "${list}.stamp")
    add_dependencies(${target} ${target}-adopt)
endfunction()

function(_cawait_adopt target)
    set(list "${CMAKE_CURRENT_BINARY_DIR}/cawait/${target}")
    file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/cawait")
    if(CMAKE_CONFIGURATION_TYPES)
        string(APPEND list "-$<CONFIG>")
    endif()
    set_target_properties(${target} PROPERTIES
        _CAWAIT_LIST "${list}.adopt" EXPORT_COMPILE_COMMANDS ON)
    _cawait_add_option(${target} "--adopt=${list}.adopt")
    # Make compiles again when a flag changes, but not when the launcher does.
    target_compile_definitions(${target} PRIVATE CAW__ADOPTED_TARGET)
    cmake_language(EVAL CODE "cmake_language(DEFER CALL _cawait_write_list [[${target}]])")
endfunction()

# Sets `flags` to those that decide what the target's C files mean.
function(_cawait_flags target)
    separate_arguments(flags UNIX_COMMAND "${CMAKE_C_FLAGS}")
    foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
        string(TOUPPER ${config} upper)
        separate_arguments(more UNIX_COMMAND "${CMAKE_C_FLAGS_${upper}}")
        list(JOIN more "$<SEMICOLON>" more)
        list(APPEND flags "$<$<CONFIG:${config}>:${more}>")
    endforeach()
    if(CMAKE_SYSROOT)
        list(APPEND flags "--sysroot=${CMAKE_SYSROOT}")
    endif()
    if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILER_ID MATCHES Clang)
        list(APPEND flags "--target=${CMAKE_C_COMPILER_TARGET}")
    endif()
    set(standard "$<TARGET_PROPERTY:${target},C_STANDARD>")
    set(extensions "$<TARGET_PROPERTY:${target},C_EXTENSIONS>")
    set(dialect "$<IF:$<OR:$<STREQUAL:${extensions},>,$<BOOL:${extensions}>>,gnu,c>")
    set(year "$<IF:$<STREQUAL:${standard},23>,2x,${standard}>")
    set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
    set(definitions "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>,INCLUDE,.>")
    list(APPEND flags
        "$<$<BOOL:${standard}>:-std=${dialect}${year}>"
        "-I$<JOIN:${includes},$<SEMICOLON>-I>"
        "$<$<NOT:$<STREQUAL:${definitions},>>:-D$<JOIN:${definitions},$<SEMICOLON>-D>>"
        "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>,EXCLUDE,^SHELL:>")
    set(flags "${flags}" PARENT_SCOPE)
endfunction()

function(_cawait_headers target tool_options)
    _cawait_find_tool()
    set(directory "${CMAKE_CURRENT_BINARY_DIR}/cawait/${target}")
    file(MAKE_DIRECTORY "${directory}")
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${directory}>")
    _cawait_flags(${target})
    if(TARGET cawait-driver)
        list(APPEND parts cawait-driver)
    endif()
    get_property(list TARGET ${target} PROPERTY _CAWAIT_LIST)
    if(list)
        list(APPEND tool_options "--adopt=${list}")
        list(APPEND parts ${target}-adopt)
    endif()
    set(headers)
    foreach(source IN LISTS ARGN)
        cmake_path(GET source STEM LAST_ONLY stem)
        set(header "${directory}/${stem}_co.h")
        # A file may include the headers of those before it.
        add_custom_command(OUTPUT "${header}"
            COMMAND "${tool}" "${source}" -o /dev/null --header "${header}" ${tool_options}
                --compiler "\"${CMAKE_C_COMPILER}\"" "${flags}" -MD -MF "${header}.d" -MQ "${header}"
            DEPENDS "${source}" "${tool}" ${parts} ${headers}
            DEPFILE "${header}.d"
            COMMAND_EXPAND_LISTS VERBATIM)
        list(APPEND headers "${header}")
    endforeach()
    string(MD5 unique "${headers}")
    string(SUBSTRING ${unique} 0 6 unique)
    add_custom_target(${target}-headers-${unique} DEPENDS ${headers})
    add_dependencies(${target} ${target}-headers-${unique})
endfunction()

# Runs at the end of the directory, when the target has these properties.
function(_cawait_copy_settings from to)
    set(properties COMPILE_FLAGS POSITION_INDEPENDENT_CODE C_VISIBILITY_PRESET
        INTERPROCEDURAL_OPTIMIZATION)
    foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
        string(TOUPPER ${config} upper)
        list(APPEND properties INTERPROCEDURAL_OPTIMIZATION_${upper})
    endforeach()
    foreach(property IN LISTS properties)
        get_property(value TARGET ${from} PROPERTY ${property})
        set_property(TARGET ${to} PROPERTY ${property} ${value})
    endforeach()
endfunction()

# The scheduler goes into an archive, so that a program which does not use it needs no port.
function(_cawait_add_scheduler target)
    set(library ${target}-scheduler)
    if(TARGET ${library})
        return()
    endif()
    get_property(directory GLOBAL PROPERTY CAWAIT_PLAIN_DIRECTORY)
    set(units "${directory}/cawait-scheduler.c" "${directory}/cawait-system.c")
    get_property(type TARGET ${target} PROPERTY TYPE)
    if(type STREQUAL "STATIC_LIBRARY")
        add_library(${library} OBJECT EXCLUDE_FROM_ALL ${units})
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${library}>)
    else()
        add_library(${library} STATIC EXCLUDE_FROM_ALL ${units})
        # It comes first, since the other libraries may hold the port or the C library.
        get_property(others TARGET ${target} PROPERTY LINK_LIBRARIES)
        set_property(TARGET ${target} PROPERTY LINK_LIBRARIES ${library} ${others})
    endif()
    if(type STREQUAL "OBJECT_LIBRARY")
        set_property(TARGET ${target} APPEND PROPERTY
            INTERFACE_LINK_LIBRARIES $<BUILD_INTERFACE:${library}>)
    endif()
    if(TARGET cawait-plain)
        set_source_files_properties(${units} PROPERTIES GENERATED ON)
        add_dependencies(${library} cawait-plain)
    endif()

    foreach(property COMPILE_OPTIONS COMPILE_DEFINITIONS INCLUDE_DIRECTORIES)
        set_property(TARGET ${library} PROPERTY ${property} $<TARGET_PROPERTY:${target},${property}>)
    endforeach()
    set_target_properties(${library} PROPERTIES UNITY_BUILD OFF C_STANDARD 11 C_EXTENSIONS ON)
    # After a plain -flto, CMake runs an `ar` that may index only machine code.
    set_source_files_properties(${units} PROPERTIES COMPILE_OPTIONS
        "-std=gnu11;-w;-ffunction-sections;-fdata-sections;$<$<C_COMPILER_ID:GNU>:-ffat-lto-objects>")
    cmake_language(EVAL CODE
        "cmake_language(DEFER CALL _cawait_copy_settings [[${target}]] [[${library}]])")
endfunction()

function(cawait_sources target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "NO_HEAP;FREESTANDING;HEADERS;ADOPT" "" "")
    set(plain ${arg_UNPARSED_ARGUMENTS})
    list(FILTER plain INCLUDE REGEX "^--plain=")
    list(FILTER arg_UNPARSED_ARGUMENTS EXCLUDE REGEX "^--plain=")
    if(plain AND NOT arg_ADOPT)
        message(FATAL_ERROR "cawait_sources takes --plain only with ADOPT")
    endif()
    if(NOT TARGET ${target} OR NOT arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "cawait_sources needs a target and at least one file")
    endif()
    set(sources)
    foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
        cmake_path(ABSOLUTE_PATH source NORMALIZE)
        list(APPEND sources "${source}")
    endforeach()

    get_property(type TARGET ${target} PROPERTY TYPE)
    set(core)
    if(arg_FREESTANDING)
        get_property(core_directory GLOBAL PROPERTY CAWAIT_CORE_DIRECTORY)
        file(GLOB core "${core_directory}/*.c")
        target_compile_options(${target} PRIVATE -ffreestanding)
        _cawait_add_scheduler(${target})
        set(runtime cawait::headers)
    elseif(BUILD_SHARED_LIBS OR type MATCHES "SHARED|MODULE")
        set(runtime cawait::shared)
    else()
        set(runtime cawait::cawait)
    endif()
    # As properties, since a target may use only one form of target_link_libraries.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${runtime})
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${runtime})

    target_sources(${target} PRIVATE ${sources} ${core})
    _cawait_transform(${target} ${sources} ${core})
    set(tool_options)
    if(arg_NO_HEAP)
        _cawait_add_option(${target} --no-heap)
        set(tool_options --no-heap)
    endif()
    get_property(list TARGET ${target} PROPERTY _CAWAIT_LIST)
    if(arg_ADOPT AND NOT list)
        _cawait_adopt(${target})
    endif()
    set_property(TARGET ${target} APPEND PROPERTY _CAWAIT_PLAIN ${plain})
    if(arg_HEADERS)
        _cawait_headers(${target} "${tool_options}" ${sources})
    endif()
endfunction()

cmake_policy(POP)
