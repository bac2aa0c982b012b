# Finds a clang and the libclang of the same installation.
# Sets clang_version and resource_dir, and adds the target cawait-libclang.
set(CAWAIT_LLVM_VERSION "" CACHE STRING "The major version of libclang; by default the newest")
set(CAWAIT_RESOURCE_DIR "" CACHE PATH "clang's resource directory; by default clang is asked")

set(oldest 19)
if(CAWAIT_LLVM_VERSION)
    set(names clang-${CAWAIT_LLVM_VERSION})
else()
    set(names clang)
    foreach(version RANGE ${oldest} 40)
        list(PREPEND names clang-${version})
    endforeach()
endif()

function(find_llvm_root result clang)
    file(REAL_PATH "${clang}" path)
    cmake_path(GET path PARENT_PATH path)
    cmake_path(GET path PARENT_PATH path)
    set(${result} "${path}" PARENT_SCOPE)
endfunction()

function(has_libclang result clang)
    find_llvm_root(root "${clang}")
    if(NOT EXISTS "${root}/include/clang-c/Index.h")
        set(${result} FALSE PARENT_SCOPE)
    endif()
endfunction()

find_program(CAWAIT_CLANG NAMES ${names} VALIDATOR has_libclang DOC "The clang whose libclang is used")

set(advice "On Debian 12 or Ubuntu 24.04: apt install clang-${oldest} libclang-${oldest}-dev. \
Elsewhere, pass -DCAWAIT_CLANG=/path/to/clang.")
if(CAWAIT_CLANG)
    execute_process(COMMAND "${CAWAIT_CLANG}" -dumpversion
        OUTPUT_VARIABLE clang_version OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(NOT clang_version VERSION_GREATER_EQUAL oldest)
    unset(CAWAIT_CLANG CACHE)
    message(FATAL_ERROR "cawait needs clang ${oldest} or later, with its libclang. ${advice}")
endif()
string(REGEX MATCH "^[0-9]+" clang_major "${clang_version}")
if(CAWAIT_LLVM_VERSION AND NOT clang_major EQUAL CAWAIT_LLVM_VERSION)
    message(FATAL_ERROR "${CAWAIT_CLANG} is not version ${CAWAIT_LLVM_VERSION}: use a new build directory.")
endif()

set(resource_dir "${CAWAIT_RESOURCE_DIR}")
if(NOT resource_dir)
    execute_process(COMMAND "${CAWAIT_CLANG}" -print-resource-dir
        OUTPUT_VARIABLE resource_dir OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()

find_llvm_root(llvm_root "${CAWAIT_CLANG}")
find_path(CAWAIT_LIBCLANG_INCLUDE_DIR clang-c/Index.h PATHS "${llvm_root}/include" NO_DEFAULT_PATH)
find_library(CAWAIT_LIBCLANG clang PATHS "${llvm_root}/lib" "${llvm_root}/lib64" NO_DEFAULT_PATH)
if(NOT CAWAIT_LIBCLANG_INCLUDE_DIR OR NOT CAWAIT_LIBCLANG)
    message(FATAL_ERROR "No libclang was found in ${llvm_root}. ${advice}")
endif()
message(STATUS "Using libclang ${clang_version}: ${CAWAIT_LIBCLANG}")

# Debian's is a link into the system's library directory, which needs no run path.
file(REAL_PATH "${CAWAIT_LIBCLANG}" libclang_file)
add_library(cawait-libclang SHARED IMPORTED)
set_target_properties(cawait-libclang PROPERTIES
    IMPORTED_LOCATION "${libclang_file}"
    INTERFACE_INCLUDE_DIRECTORIES "${CAWAIT_LIBCLANG_INCLUDE_DIR}")
set(clang_major ${clang_major} PARENT_SCOPE)
