// Using what the target lacks stops the build, with the name and the reason.
// DEFINE: %{flags} = -ffreestanding -fsyntax-only -I %root/runtime/include
// RUN: not %build -ffreestanding -DASYNC -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=ASYNC
// RUN: not %gcc %{flags} -DPLAIN %s 2>&1 | FileCheck %s --check-prefix=PLAIN
// RUN: not %clang %{flags} -DPLAIN -x c++ %s 2>&1 | FileCheck %s --check-prefix=PLAIN
// RUN: %gcc %{flags} -Wall -Wextra -Werror %s
// RUN: not %gcc %{flags} -include cawait/tls.h %s 2>&1 | FileCheck %s --check-prefix=TLS
// RUN: not %gcc %{flags} -include cawait/http.h %s 2>&1 | FileCheck %s --check-prefix=HTTP
// RUN: not %gcc %{flags} -include cawait/js.h %s 2>&1 | FileCheck %s --check-prefix=JS
// JS: error: {{.*}}<cawait/js.h> is not available: it needs --target=wasm32
// TLS: error: {{.*}}<cawait/tls.h> is not available: TLS needs a POSIX system
// HTTP: error: {{.*}}<cawait/http.h> is not available: HTTP needs a POSIX system

// No public name of the headers for I/O is left out.
// RUN: grep -rohP '\bcaw_[a-z][a-z_]*(?=\(| \{)' %root/runtime/include/cawait/io >%t.found
// RUN: grep -vE '_co_wait|^caw_generator$' %t.found | sort -u >%t.names
// RUN: not %gcc -ffreestanding -E -I %root/runtime/include -include cawait.h -x c %t.names 2>%t.log >%t.i
// RUN: grep -oP 'error: \K\w+(?= is not available)' %t.log | diff - %t.names
#ifdef ASYNC
#include <cawait.h>
#else
#include <cawait/runtime.h>
#endif

#ifdef ASYNC
int square(int n);

async void uses(char *byte) {
    // ASYNC: absent.c:[[@LINE+1]]:{{.*}} caw_read is not available: this target has no asynchronous descriptors
    await caw_read(0, byte, 1);
    // ASYNC: absent.c:[[@LINE+1]]:{{.*}} caw_offload is not available: this target has no thread pools
    await caw_offload(NULL, square(2));
    // ASYNC: absent.c:[[@LINE+1]]:{{.*}} caw_tcp_connect is not available: this target has no sockets
    await caw_wait_for(CAW_SEC, caw_tcp_connect("localhost", 80));
}
#endif

#ifdef PLAIN
void uses(void) {
    // PLAIN: error: caw_dump_tasks is not available: this target has no task dumps
    caw_dump_tasks(NULL);
    // PLAIN: error: caw_set_backend is not available: this target has no back ends
    caw_set_backend("poll");
    // PLAIN: error: caw_process is not available: this target has no subprocesses
    caw_process child;
}
#endif
