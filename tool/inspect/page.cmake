# embed(NAME FILE...): the files of page/, joined, as the C string NAME in the room's library.
function(embed name)
    list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/page/")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
    set(bytes)
    foreach(path IN LISTS ARGN)
        file(READ "${path}" digits HEX)
        string(REGEX REPLACE ".." "\\\\x\\0" escapes "${digits}")
        string(APPEND bytes "\n\"${escapes}\"")
    endforeach()
    file(CONFIGURE OUTPUT generated/${name}.c CONTENT "const char @name@[] =@bytes@;\n" @ONLY)
    target_sources(cawait-tool-inspect PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated/${name}.c")
endfunction()

embed(page_html page.html)
embed(page_css page.css)
embed(page_js elements.js settings.js address.js list.js listing.js column.js diagram.js map.js
    details.js calls.js page.js)
