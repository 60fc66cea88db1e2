"""An editor that speaks the protocol to the real `ecreview server`. It shares no code with it."""

import json
import os
import queue
import re
import subprocess
import threading
from itertools import count, takewhile

from tests.support import ECREVIEW

PATIENCE = 120
CURSOR = "‸"
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def _alike(one, other):
    return sum(takewhile(bool, map(str.__eq__, one, other)))


class Editor:
    def __init__(self, *arguments, command=ECREVIEW, capabilities=None, env=None, cwd=None):
        self.process = subprocess.Popen(
            [command, "server", *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **(env or {})},
            cwd=cwd,
        )
        self.texts, self.versions, self.heard = {}, {}, []
        self._inbox, self._ids = queue.Queue(), count(1)
        threading.Thread(target=self._listen, daemon=True).start()
        answer = self.request("initialize", processId=None, rootUri=None, capabilities=capabilities or {})
        self.capabilities = answer["capabilities"]
        self.notify("initialized")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def _listen(self):
        stream = self.process.stdout
        while header := stream.readline():
            length = int(re.fullmatch(rb"Content-Length: (\d+)\r\n", header)[1])
            while stream.readline().strip():
                pass
            self._inbox.put(json.loads(stream.read(length)))
        self._inbox.put(None)

    def send_bytes(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def send(self, **message):
        self.send_bytes(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def notify(self, method, **params):
        self.send(method=method, params=params)

    def start_request(self, method, **params):
        number = next(self._ids)
        self.send(id=number, method=method, params=params or None)
        return number

    def response(self, number):
        return self.wait_for(lambda one: one.get("id") == number and "method" not in one)

    def request(self, method, **params):
        response = self.response(self.start_request(method, **params))
        assert "error" not in response, response
        return response["result"]

    def wait_for(self, is_wanted, since=0):
        """The first such message, among those heard already from the position `since` on, or those to come."""
        return next(filter(is_wanted, map(self._message, count(since))))

    def _message(self, position):
        if position == len(self.heard):
            self.heard.append(self._inbox.get(timeout=PATIENCE))
        assert self.heard[position] is not None, "The server has ended."
        return self.heard[position]

    def told(self, method, text):
        return self.wait_for(lambda one: one.get("method") == method and text in one["params"]["message"])["params"]

    def open(self, path, text=None):
        self.texts[path] = path.read_bytes().decode() if text is None else text
        self.versions[path] = self.versions.get(path, 0) + 1
        item = {**self._name(path), "languageId": "python", "text": self.texts[path]}
        self.notify("textDocument/didOpen", textDocument=item)

    def close(self, path):
        del self.texts[path]
        self.notify("textDocument/didClose", textDocument={"uri": path.as_uri()})

    def change(self, path, text):
        """As the smallest range that differs."""
        old = self.texts[path]
        start = _alike(old, text)
        kept = _alike(old[start:][::-1], text[start:][::-1])
        place = {"start": self.position(old, start), "end": self.position(old, len(old) - kept)}
        self.texts[path], self.versions[path] = text, self.versions[path] + 1
        change = {"range": place, "text": text[start : len(text) - kept]}
        self.notify("textDocument/didChange", textDocument=self._name(path), contentChanges=[change])

    def saved(self, *paths):
        self.notify("workspace/didChangeWatchedFiles", changes=[{"uri": one.as_uri(), "type": 2} for one in paths])

    def _name(self, path):
        return {"uri": path.as_uri(), "version": self.versions[path]}

    def published(self, path):
        return [one["params"] for one in self.heard if self._is_publication(one, path)]

    def _is_publication(self, message, path):
        return message.get("method") == "textDocument/publishDiagnostics" and message["params"]["uri"] == path.as_uri()

    def diagnostics(self, path, until=lambda rules: True):
        """The latest of the present version, as soon as `until` likes their rules."""
        earlier = [place for place, one in enumerate(self.heard) if self._is_publication(one, path)]

        def is_wanted(message):
            if not self._is_publication(message, path) or message["params"].get("version") != self.versions[path]:
                return False
            return until([one["code"] for one in message["params"]["diagnostics"]])

        return self.wait_for(is_wanted, earlier[-1] if earlier else 0)["params"]["diagnostics"]

    def rules(self, path, until=lambda rules: True):
        return [one["code"] for one in self.diagnostics(path, until)]

    def at(self, method, path, marked):
        """Ask at the cursor of this text, which the buffer has from now on."""
        text = marked.replace(CURSOR, "")
        if path not in self.texts:
            self.open(path, text)
        elif self.texts[path] != text:
            self.change(path, text)
        position = self.position(text, marked.index(CURSOR))
        return self.request(f"textDocument/{method}", textDocument={"uri": path.as_uri()}, position=position)

    def actions(self, path, diagnostic=None, **context):
        place = diagnostic["range"] if diagnostic else dict.fromkeys(("start", "end"), self.position("", 0))
        context["diagnostics"] = [diagnostic] if diagnostic else []
        return self.request(
            "textDocument/codeAction", textDocument={"uri": path.as_uri()}, range=place, context=context
        )

    def formatting(self, path):
        options = {"tabSize": 4, "insertSpaces": True}
        return self.request("textDocument/formatting", textDocument={"uri": path.as_uri()}, options=options)

    def position(self, text, index):
        lines = re.split(r"\r\n?|\n", text[:index])
        codec, size = _CODECS[self.capabilities.get("positionEncoding", "utf-16")]
        return {"line": len(lines) - 1, "character": len(lines[-1].encode(codec, "surrogatepass")) // size}

    def index(self, text, position):
        start = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))][position["line"]]
        codec, size = _CODECS[self.capabilities.get("positionEncoding", "utf-16")]
        before = text[start:].encode(codec)[: size * position["character"]].decode(codec)
        assert not re.search("[\r\n]", before), f"{position} is past the end of its line"
        return start + len(before)

    def text_in(self, path, place):
        text = self.texts[path]
        return text[self.index(text, place["start"]) : self.index(text, place["end"])]

    def edited(self, path, edits):
        text = old = self.texts[path]
        for edit in reversed(edits):
            start, end = (self.index(old, edit["range"][side]) for side in ("start", "end"))
            text = text[:start] + edit["newText"] + text[end:]
        return text

    def after(self, path, action):
        return self.edited(path, action["edit"]["changes"][path.as_uri()])

    def shut_down(self):
        self.request("shutdown")
        self.send(method="exit")
        return self.process.wait(PATIENCE)
