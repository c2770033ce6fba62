"""A go-between that notes requests, and spoils those that a test names."""

import http.client
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Relay(ThreadingHTTPServer):
    """Passes every request to one server, whatever host it names.

    Each entry of `faults` spoils one request: "lose the request", "lose the answer",
    "cut the answer", or a (status, headers, body) to answer with in the server's place.
    """

    def __init__(self, server_url):
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream = urlsplit(server_url).netloc
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.faults = deque()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def relay(self):
        self.server.requests.append(self)
        fault = self.server.faults.popleft() if self.server.faults else None
        if fault == "lose the request":
            return
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, answer = fault if isinstance(fault, tuple) else self.ask_upstream(body)
        if fault == "lose the answer":
            return
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(answer)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer[: len(answer) // 2] if fault == "cut the answer" else answer)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay

    def ask_upstream(self, body):
        headers = {name: value for name, value in self.headers.items() if name != "Host"}
        target = urlsplit(self.path)._replace(scheme="", netloc="").geturl()
        connection = http.client.HTTPConnection(self.server.upstream)
        connection.request(self.command, target, body, headers)
        with connection.getresponse() as response:
            answer = response.status, {}, response.read()
        connection.close()
        return answer

    def log_message(self, *_):
        pass
