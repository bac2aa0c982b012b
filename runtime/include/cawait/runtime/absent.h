/* What the target lacks. Each such name is an error wherever it is used, with the reason. Part of
 * <cawait/runtime.h>, after all declarations. */
#ifndef CAWAIT_RUNTIME_ABSENT_H
#define CAWAIT_RUNTIME_ABSENT_H

/* The pragma takes one string, so the message is made of words. Any compiler that lacks the pragma
 * still meets a name that nothing defines. */
#ifdef __GNUC__
/* clang-format off */
#define CAW__ABSENT(name, what) CAW__REFUSE(name is not available: this target has no what) name
/* clang-format on */
#else
#define CAW__ABSENT(name, what) name##_is_not_available_on_this_target
#endif
#define CAW__REFUSE(words) CAW__PRAGMA(GCC error #words)
#define CAW__PRAGMA(words) _Pragma(#words)

#if !CAW__HAS_SCHEDULER && defined(__GNUC__)
#define caw_run_coro CAW__ABSENT(caw_run_coro, scheduler)
#define caw_loop_open CAW__ABSENT(caw_loop_open, scheduler)
#undef caw__run_main
// clang-format off
#define caw__run_main CAW__REFUSE(async main is not available: this target has no scheduler) (void)
// clang-format on
#endif

#if !CAW__HOSTED
#define caw_set_backend CAW__ABSENT(caw_set_backend, back ends)
#define caw_backend_name CAW__ABSENT(caw_backend_name, back ends)
#define caw_dump_tasks CAW__ABSENT(caw_dump_tasks, task dumps)
#define caw_task_print CAW__ABSENT(caw_task_print, task dumps)
#define caw_loop_count CAW__ABSENT(caw_loop_count, counters)
#endif

#if !CAW__HAS_IO
#undef caw_offload
#undef caw_offload_or_abandon
#define caw_offload CAW__ABSENT(caw_offload, thread pools)
#define caw_offload_or_abandon CAW__ABSENT(caw_offload_or_abandon, thread pools)
#define caw_pool CAW__ABSENT(caw_pool, thread pools)
#define caw_pool_new CAW__ABSENT(caw_pool_new, thread pools)
#define caw_pool_free CAW__ABSENT(caw_pool_free, thread pools)

#define caw_loop CAW__ABSENT(caw_loop, threads of its own)
#define caw_current_loop CAW__ABSENT(caw_current_loop, threads of its own)
#define caw_core_count CAW__ABSENT(caw_core_count, threads of its own)
#define caw_loop_start CAW__ABSENT(caw_loop_start, threads of its own)
#define caw_loop_stop CAW__ABSENT(caw_loop_stop, threads of its own)
#define caw_on CAW__ABSENT(caw_on, threads of its own)
#define caw_detach_on CAW__ABSENT(caw_detach_on, threads of its own)
#define caw_shared_channel_new CAW__ABSENT(caw_shared_channel_new, threads of its own)
#define caw_channel_send_blocking CAW__ABSENT(caw_channel_send_blocking, threads of its own)
#define caw_channel_recv_blocking CAW__ABSENT(caw_channel_recv_blocking, threads of its own)
#define caw_broadcast_new CAW__ABSENT(caw_broadcast_new, threads of its own)
#define caw_subscribe CAW__ABSENT(caw_subscribe, threads of its own)
#define caw_latest CAW__ABSENT(caw_latest, threads of its own)

#define caw_set_shutdown_timeout CAW__ABSENT(caw_set_shutdown_timeout, signals)
#define caw_on_shutdown CAW__ABSENT(caw_on_shutdown, signals)

#define caw_loop_fd CAW__ABSENT(caw_loop_fd, asynchronous descriptors)
#define caw_read CAW__ABSENT(caw_read, asynchronous descriptors)
#define caw_write CAW__ABSENT(caw_write, asynchronous descriptors)
#define caw_writev CAW__ABSENT(caw_writev, asynchronous descriptors)
#define caw_write_all CAW__ABSENT(caw_write_all, asynchronous descriptors)
#define caw_writev_all CAW__ABSENT(caw_writev_all, asynchronous descriptors)
#define caw_readable CAW__ABSENT(caw_readable, asynchronous descriptors)
#define caw_writable CAW__ABSENT(caw_writable, asynchronous descriptors)
#define caw_pipe CAW__ABSENT(caw_pipe, asynchronous descriptors)
#define caw_close CAW__ABSENT(caw_close, asynchronous descriptors)

#define caw_open CAW__ABSENT(caw_open, asynchronous files)
#define caw_pread CAW__ABSENT(caw_pread, asynchronous files)
#define caw_pwrite CAW__ABSENT(caw_pwrite, asynchronous files)
#define caw_fsync CAW__ABSENT(caw_fsync, asynchronous files)
#define caw_fdatasync CAW__ABSENT(caw_fdatasync, asynchronous files)

#define caw_address CAW__ABSENT(caw_address, sockets)
#define caw_address_port CAW__ABSENT(caw_address_port, sockets)
#define caw_address_format CAW__ABSENT(caw_address_format, sockets)
#define caw_resolve CAW__ABSENT(caw_resolve, sockets)
#define caw_local_address CAW__ABSENT(caw_local_address, sockets)
#define caw_peer_address CAW__ABSENT(caw_peer_address, sockets)
#define caw_local_port CAW__ABSENT(caw_local_port, sockets)
#define caw_socket_options CAW__ABSENT(caw_socket_options, sockets)
#define caw_tcp_listen CAW__ABSENT(caw_tcp_listen, sockets)
#define caw_tcp_listen_with CAW__ABSENT(caw_tcp_listen_with, sockets)
#define caw_tcp_connect CAW__ABSENT(caw_tcp_connect, sockets)
#define caw_tcp_connect_with CAW__ABSENT(caw_tcp_connect_with, sockets)
#define caw_connect CAW__ABSENT(caw_connect, sockets)
#define caw_accept CAW__ABSENT(caw_accept, sockets)
#define caw_udp_bind CAW__ABSENT(caw_udp_bind, sockets)
#define caw_udp_connect CAW__ABSENT(caw_udp_connect, sockets)
#define caw_recv_from CAW__ABSENT(caw_recv_from, sockets)
#define caw_send_to CAW__ABSENT(caw_send_to, sockets)
#define caw_shutdown CAW__ABSENT(caw_shutdown, sockets)
#define caw_handler CAW__ABSENT(caw_handler, sockets)
#define caw_serve CAW__ABSENT(caw_serve, sockets)
#define caw_serve_options CAW__ABSENT(caw_serve_options, sockets)
#define caw_serve_stopped CAW__ABSENT(caw_serve_stopped, sockets)

#define caw_stream CAW__ABSENT(caw_stream, streams)
#define caw_transport CAW__ABSENT(caw_transport, streams)
#define caw_bytes CAW__ABSENT(caw_bytes, streams)
#define caw_stream_new CAW__ABSENT(caw_stream_new, streams)
#define caw_stream_over CAW__ABSENT(caw_stream_over, streams)
#define caw_stream_free CAW__ABSENT(caw_stream_free, streams)
#define caw_stream_state CAW__ABSENT(caw_stream_state, streams)
#define caw_stream_read CAW__ABSENT(caw_stream_read, streams)
#define caw_stream_read_exactly CAW__ABSENT(caw_stream_read_exactly, streams)
#define caw_stream_peek CAW__ABSENT(caw_stream_peek, streams)
#define caw_stream_consume CAW__ABSENT(caw_stream_consume, streams)
#define caw_stream_read_until CAW__ABSENT(caw_stream_read_until, streams)
#define caw_stream_read_line CAW__ABSENT(caw_stream_read_line, streams)
#define caw_stream_lines CAW__ABSENT(caw_stream_lines, streams)
#define caw_stream_write CAW__ABSENT(caw_stream_write, streams)
#define caw_stream_printf CAW__ABSENT(caw_stream_printf, streams)
#define caw_stream_flush CAW__ABSENT(caw_stream_flush, streams)
#define caw_stream_shutdown CAW__ABSENT(caw_stream_shutdown, streams)
#endif

#if !CAW__POSIX
#define caw_recvmsg CAW__ABSENT(caw_recvmsg, POSIX messages)
#define caw_sendmsg CAW__ABSENT(caw_sendmsg, POSIX messages)
#define caw_unix_listen CAW__ABSENT(caw_unix_listen, Unix sockets)
#define caw_unix_connect CAW__ABSENT(caw_unix_connect, Unix sockets)

#define caw_signal_wait CAW__ABSENT(caw_signal_wait, signals)
#define caw_signal_watch CAW__ABSENT(caw_signal_watch, signals)
#define caw_signal_release CAW__ABSENT(caw_signal_release, signals)

#define caw_process CAW__ABSENT(caw_process, subprocesses)
#define caw_process_options CAW__ABSENT(caw_process_options, subprocesses)
#define caw_process_start CAW__ABSENT(caw_process_start, subprocesses)
#define caw_process_wait CAW__ABSENT(caw_process_wait, subprocesses)
#define caw_process_kill CAW__ABSENT(caw_process_kill, subprocesses)
#define caw_process_close CAW__ABSENT(caw_process_close, subprocesses)
#endif

#endif
