# write_version_script(LIBRARY OUTPUT): turns that library's part of exports.txt into a linker's
# version script.
set(export_list "${CMAKE_CURRENT_LIST_DIR}/exports.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${export_list}")

function(write_version_script library output)
    file(STRINGS "${export_list}" lines REGEX "^[a-z]")
    set(symbols "")
    foreach(line IN LISTS lines)
        if(line MATCHES "^(.*):$")
            set(section ${CMAKE_MATCH_1})
        elseif(section STREQUAL library AND line MATCHES "^(async )?c(.*)$")
            set(rest ${CMAKE_MATCH_2})
            if(CMAKE_MATCH_1)
                string(APPEND rest _co_make)
            endif()
            # As patterns, since some linkers refuse a plain name that the library does not define.
            string(APPEND symbols "    [c]${rest}; [c]${rest}_abi${cawait_abi};\n")
        endif()
    endforeach()
    file(CONFIGURE OUTPUT "${output}"
        CONTENT "CAWAIT_${cawait_soversion} {\n  global:\n${symbols}  local: *;\n};\n")
endfunction()
