option(CAWAIT_SANITIZE_TOOL "Build the tool with ASan and UBSan" OFF)
if(CAWAIT_SANITIZE_TOOL)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()

include(libclang.cmake)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CAWAIT_GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.74)
pkg_check_modules(CAWAIT_JANSSON REQUIRED IMPORTED_TARGET jansson)

# room(NAME [USES room...] [PUBLIC library...] [PRIVATE library...])
function(room name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PUBLIC;PRIVATE")
    list(TRANSFORM arg_USES PREPEND cawait-tool-)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
    if(NOT sources)
        add_library(cawait-tool-${name} INTERFACE)
        cawait_publish_room(cawait-tool-${name} ${name} INTERFACE)
        target_link_libraries(cawait-tool-${name} INTERFACE ${arg_USES} ${arg_PUBLIC})
        return()
    endif()
    list(FILTER sources EXCLUDE REGEX "/driver/(passes_)?main\\.c$")
    add_library(cawait-tool-${name} STATIC ${sources})
    cawait_publish_room(cawait-tool-${name} ${name} PUBLIC)
    target_link_libraries(cawait-tool-${name} PUBLIC ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

room(base PUBLIC PkgConfig::CAWAIT_GLIB)
room(ir USES base)
room(front USES ir PRIVATE cawait-libclang)
room(check USES ir)
room(lower USES ir)
room(frame USES ir)
room(emit USES frame)
room(inspect USES frame PRIVATE PkgConfig::CAWAIT_JANSSON)
room(driver USES front check lower frame emit inspect PRIVATE Threads::Threads)

set(driver_directory "${PROJECT_BINARY_DIR}/${cawait_bindir}")
set(passes_directory "${PROJECT_BINARY_DIR}/${cawait_libexecdir}/cawait")
file(RELATIVE_PATH driver_to_prefix "${driver_directory}" "${PROJECT_BINARY_DIR}")
file(RELATIVE_PATH passes_to_prefix "${passes_directory}" "${PROJECT_BINARY_DIR}")
configure_file(driver/config.h.in generated/config.h ESCAPE_QUOTES @ONLY)
target_include_directories(cawait-tool-driver PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/generated")

add_executable(cawait-passes driver/passes_main.c)
target_link_libraries(cawait-passes PRIVATE cawait-tool-driver)
set_target_properties(cawait-passes PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "$<1:${passes_directory}>" INSTALL_RPATH_USE_LINK_PATH ON)

# It calls nothing that leads to libclang, and --as-needed keeps it from loading that.
add_executable(cawait-driver driver/main.c)
target_link_libraries(cawait-driver PRIVATE cawait-tool-driver)
target_link_options(cawait-driver PRIVATE LINKER:--as-needed)
set_target_properties(cawait-driver PROPERTIES
    OUTPUT_NAME cawait RUNTIME_OUTPUT_DIRECTORY "$<1:${driver_directory}>")
add_dependencies(cawait-driver cawait-passes)

set_property(GLOBAL PROPERTY CAWAIT_TOOL "${driver_directory}/cawait")
set_property(GLOBAL PROPERTY CAWAIT_TOOL_PARTS "${passes_directory}/cawait-passes")

if(NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/driver/pipeline.c")
    file(CONFIGURE OUTPUT copy.c CONTENT [[
#include "driver/output.h"
#include "driver/pipeline.h"
bool pipeline_run(const struct pipeline_options *options, struct pipeline_result *result) {
    *result = (struct pipeline_result){.code = output_read(options->path), .header = g_string_new(""), .includes = g_ptr_array_new()};
    g_string_prepend(result->code, g_strdup_printf("#define CAW__OUTPUT 1\n#line 1 \"%s\"\n", options->path));
    return true;
}
void pipeline_result_free(struct pipeline_result *result) { (void)result; }
]])
    target_sources(cawait-passes PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/copy.c")
endif()
