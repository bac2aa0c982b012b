"""A stock TLS peer on loopback: peer.py ROLE [PORT]. A server prints its port first."""
import socket
import ssl
import sys
import time


def accept(late: bool = False) -> ssl.SSLSocket:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("server.pem")
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 32768)
    print(listener.getsockname()[1], flush=True)
    peer = context.wrap_socket(listener.accept()[0], server_side=True,
                               do_handshake_on_connect=False, suppress_ragged_eofs=False)
    if late:  # the client has finished its handshake long before the tickets are written
        peer.setblocking(False)
        while peer.cipher() is None:
            try:
                peer.do_handshake()
            except ssl.SSLWantReadError:
                time.sleep(0.01)
        time.sleep(0.1)
        peer.setblocking(True)
    peer.do_handshake()
    return peer


def connect(context: ssl.SSLContext, name: str = "localhost",
            session: ssl.SSLSession | None = None) -> ssl.SSLSocket:
    plain = socket.create_connection(("127.0.0.1", int(sys.argv[2])))
    return context.wrap_socket(plain, server_hostname=name, session=session,
                               suppress_ragged_eofs=False)


def count_slowly(peer: ssl.SSLSocket) -> None:
    total = 0
    while data := peer.recv(16384):
        total += len(data)
        time.sleep(0.001)
    print(total, flush=True)
    peer.close()


def echo(peer: ssl.SSLSocket) -> None:
    while data := peer.recv(16384):
        peer.sendall(data)
    peer.unwrap()


def resume(context: ssl.SSLContext) -> None:
    """Offers the first session again, under the same name and then under another."""
    context.check_hostname = False
    session = None
    for name in ["localhost", "localhost", "other.test"]:
        with connect(context, name, session) as peer:
            peer.recv(1)
            session = session or peer.session


def main(role: str) -> None:
    client = ssl.create_default_context(cafile="ca.crt")
    client.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if role in ("slow", "late"):
        count_slowly(accept(role == "late"))
    elif role == "quits":
        with accept() as peer:
            peer.recv(1)
            time.sleep(0.05)
    elif role == "echo":
        echo(accept())
    elif role == "uploads":
        with connect(client) as peer:
            peer.sendall(bytes(1 << 20))
    else:
        client.maximum_version = ssl.TLSVersion[role]
        resume(client)


main(sys.argv[1])
