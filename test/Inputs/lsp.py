"""A Language Server Protocol client, just large enough to open and edit a file."""

import json
import subprocess
import time
from pathlib import Path


def has_findings(diagnostics):
    return any(diagnostic.get("source") == "warplint" for diagnostic in diagnostics)


class Editor:
    def __init__(self, program, path):
        self.server = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.uri, self.version, self.requests = Path(path).resolve().as_uri(), 0, 0
        self.request("initialize", {"rootUri": Path.cwd().as_uri(), "capabilities": {}})
        self.send("initialized", {})

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def wait_for(self, accepts):
        while True:
            length = int(self.server.stdout.readline().split()[1])
            self.server.stdout.readline()
            message = json.loads(self.server.stdout.read(length))
            if message.get("method") == "textDocument/publishDiagnostics" and message["params"].get("version") == self.version:
                self.shown = message["params"]["diagnostics"]
            if accepts(message):
                return message

    def request(self, method, params):
        self.requests += 1
        self.send(method, params, id=self.requests)
        return self.wait_for(lambda message: message.get("id") == self.requests and "method" not in message)["result"]

    def diagnostics(self, until):
        """clangd's may come ahead of warplint's, so `until` says which list is awaited."""
        self.shown = None
        self.wait_for(lambda _: self.shown is not None and until(self.shown))
        return self.shown

    def hover(self, line, character):
        """Asks until warplint has a word to add, which is once it has linted this version."""
        place = {"textDocument": {"uri": self.uri}, "position": {"line": line, "character": character}}
        while "warplint" not in (text := json.dumps(self.request("textDocument/hover", place), ensure_ascii=False)):
            time.sleep(0.05)
        return text

    def open(self, text, until=lambda _: True):
        self.send("textDocument/didOpen", {"textDocument": {"uri": self.uri, "languageId": "cuda", "version": 0, "text": text}})
        return self.diagnostics(until)

    def change(self, change, until=lambda _: True):
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
        return self.diagnostics(until)

    def quit(self):
        self.request("shutdown", None)
        self.send("exit", None)
        return self.server.wait()
