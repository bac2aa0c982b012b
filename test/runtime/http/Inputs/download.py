"""download.py PROGRAM: drives the downloader example. It runs under server.py."""
import os
import subprocess
import sys
from urllib.request import urlopen

site = f"http://127.0.0.1:{os.environ['HTTP_PORT']}"
quick = {
    f"{site}/bytes/1000000": "status 200, 1000000 bytes",
    f"{site}/hop/1": "status 200, 14 bytes",
    f"{site}/nothing": "status 404, 12 bytes",
    f"{site}/cut": "Connection reset by peer",
    "no scheme": "Invalid argument",
}
with subprocess.Popen([sys.argv[1], f"{site}/gated/a", f"{site}/gated/b", *quick],
                      stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as downloader:
    assert downloader.stdout
    reports = {downloader.stdout.readline() for _ in quick}
    assert reports == {f"{url}: {report}\n" for url, report in quick.items()}, reports
    for gate in "ba":
        urlopen(f"{site}/open/{gate}").close()
        assert downloader.stdout.readline() == f"{site}/gated/{gate}: status 200, 4 bytes\n"
    assert downloader.stdout.read() == ""
assert downloader.returncode == 1
