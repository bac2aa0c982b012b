# Writes the runtime as plain C into the directory OUTPUT: the public headers, the rooms with their
# async files translated by TOOL, and one unit for each layer, which includes that layer's files.
#
# ROOMS lists the rooms, and ASYNC the paths of the async files. A translation is made for this
# machine and serves every target, so a coroutine must not lie under an #if that this machine skips,
# unless its room is read for another target below.
cmake_minimum_required(VERSION 3.25)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH runtime)
set(flags_js --target=wasm32 -ffreestanding)
unset(ENV{CAWAIT_CC})

# Sets `text` to the file's.
function(read_or_translate room file)
    if("${runtime}/${room}/${file}" IN_LIST ASYNC)
        execute_process(
            COMMAND "${TOOL}" --no-line -D_GNU_SOURCE= -I. -Iinclude ${flags_${room}} ${room}/${file}
            WORKING_DIRECTORY "${runtime}" OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
    else()
        file(READ "${runtime}/${room}/${file}" text)
    endif()
    set(text "${text}" PARENT_SCOPE)
endfunction()

# Copies the room, and appends the lines that include its C files to `plain` and `translated`.
function(copy_room room)
    file(GLOB files RELATIVE "${runtime}/${room}" "${runtime}/${room}/*")
    list(JOIN ROOMS "|" any_room)
    foreach(file IN LISTS files)
        read_or_translate(${room} ${file})
        string(REGEX REPLACE "#include \"(${any_room})/" "#include \"../\\1/" text "${text}")
        if(file MATCHES "\\.c$")
            # The unit has asked for all of the C library, and a file's macros end with the file.
            string(REGEX REPLACE "#define _(GNU|DEFAULT)_SOURCE\n" "" text "${text}")
            string(REGEX MATCHALL "\n#define [A-Za-z][A-Za-z0-9_]*" macros "${text}")
            list(FILTER macros EXCLUDE REGEX "CAW__OUTPUT")
            list(REMOVE_DUPLICATES macros)
            list(TRANSFORM macros REPLACE "\n#define (.*)" "#undef \\1\n")
            string(CONCAT lines "#include \"${room}/${file}\"\n" ${macros})
            if("${runtime}/${room}/${file}" IN_LIST ASYNC)
                string(APPEND translated "${lines}")
            else()
                string(APPEND plain "${lines}")
            endif()
        endif()
        file(WRITE "${OUTPUT}/${room}/${file}" "${text}")
    endforeach()
    return(PROPAGATE plain translated)
endfunction()

# write_unit(NAME DESCRIPTION BEFORE AFTER ROOM...). The translations come last, since their
# headers make macros of words such as `yield`.
function(write_unit name description before after)
    set(plain "")
    set(translated "")
    foreach(room IN LISTS ARGN)
        copy_room(${room})
    endforeach()
    file(WRITE "${OUTPUT}/${name}.c" "\
/* cawait's runtime as plain C: ${description}.
 * Compile it with -Iinclude, and with -fvisibility=hidden to export none of it. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#ifndef __CAWAIT__
#define __CAWAIT__ 1
#endif
#define CAW__OUTPUT ${ABI}
#define CAW__OWN_COPY 1

${before}${plain}${translated}${after}")
endfunction()

file(REMOVE_RECURSE "${OUTPUT}")
file(COPY "${runtime}/include" DESTINATION "${OUTPUT}")
set(systems ${ROOMS})
list(REMOVE_ITEM systems core sched bare backend offload io tls http)
set(has_scheduler "#include <cawait/core/target.h>\n#if CAW__HAS_SCHEDULER\n")
set(for_system "#include \"backend/system.h\"\n")

write_unit(cawait-core "generators and async functions" "" "" core)
write_unit(cawait-scheduler "tasks, timers, locks and channels" "${has_scheduler}" "#endif\n"
    sched bare)
write_unit(cawait-system "the scheduler's port, where cawait has one"
    "${has_scheduler}${for_system}" "#endif\n" ${systems})
write_unit(cawait-io "threads, sockets and files" "${for_system}#if CAW__HAS_IO\n" "#endif\n"
    backend offload io)
