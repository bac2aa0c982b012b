# Writes the version script OUTPUT: a symbol is exported if a public header names it, or if it is
# an entry point of a coroutine that one names. Generated code and inline functions call some caw__
# names, so those belong to the ABI as well, with the suffix that core/abi.h gives them.
file(GLOB_RECURSE headers "${CMAKE_CURRENT_LIST_DIR}/../include/*.h")
set(names)
foreach(header IN LISTS headers)
    file(READ "${header}" text)
    string(REGEX MATCHALL "caw_[a-z0-9_]+" found "${text}")
    list(APPEND names ${found})
endforeach()
list(REMOVE_DUPLICATES names)

# As patterns, since some linkers refuse a plain name that the library does not define.
list(TRANSFORM names REPLACE "^c(.*)$" "    [c]\\1\\\\; c\\1_co_*\\\\; c\\1_abi*\\\\;\n")
string(CONCAT patterns ${names})
file(WRITE "${OUTPUT}" "CAWAIT_${SOVERSION} {\n  global:\n${patterns}  local: *;\n};\n")
