"""Headless Chromium, driven by its DevTools protocol over a pipe."""

import base64
import json
import os
import select
import shutil
import socket
import subprocess

import pytest

needs_browser = pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium")

FLAGS = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
HELPERS = "const all = (selector) => [...document.querySelectorAll(selector)];"


class Browser:
    """One tab. Its profile and downloads go in `folder`. Any error in a page fails the test."""

    def __init__(self, folder):
        self.pipe, theirs = socket.socketpair()
        self.unread, self.calls, self.events, self.session = b"", 0, [], None
        flags = [*FLAGS, f"--user-data-dir={folder / 'profile'}", "--window-size=1280,860"]
        # It reads descriptor 3 and writes 4.
        start = 'exec chromium --remote-debugging-pipe "$@" 3<&0 4>&0 </dev/null'
        with theirs, open(os.devnull, "w") as nowhere:
            self.process = subprocess.Popen(
                ["sh", "-c", start, "sh", *flags], stdin=theirs, stdout=nowhere, stderr=nowhere
            )
        self.call(
            "Browser.setDownloadBehavior",
            behavior="allow",
            downloadPath=str(folder),
            eventsEnabled=True,
        )
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)["sessionId"]
        self.call("Page.enable")
        self.call("Runtime.enable")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.pipe.sendall(b'{"id": 0, "method": "Browser.close"}\0')
        try:
            self.process.wait(60)
        finally:
            self.process.kill()
            self.pipe.close()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.pipe], [], [], 300)[0], "Chromium does not answer"
            more = self.pipe.recv(1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        assert message.get("method") != "Runtime.exceptionThrown", message
        self.events.append(message)
        return message

    def call(self, method, **params):
        self.calls += 1
        self.events.clear()
        request = {"id": self.calls, "method": method, "params": params}
        request |= {"sessionId": self.session} if self.session else {}
        self.pipe.sendall(json.dumps(request).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.calls:
            pass
        assert "result" in reply, reply
        return reply["result"]

    def wait(self, method, **params):
        """For an event since the start of the last call."""
        while not any(
            event.get("method") == method and params.items() <= event["params"].items()
            for event in self.events
        ):
            self.receive()

    def open(self, page):
        self.call("Page.navigate", url=page.as_uri())
        self.wait("Page.loadEventFired")

    def reload(self):
        self.call("Page.reload")
        self.wait("Page.loadEventFired")

    def run(self, body):
        """The result of an async function's body, in which `all(selector)` lists elements."""
        reply = self.call(
            "Runtime.evaluate",
            expression=f"(async () => {{ {HELPERS} {body} }})()",
            awaitPromise=True,
            returnByValue=True,
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def press(self, *keys, **how):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, **how)

    def screenshot(self):
        self.run('await Promise.all(all("img").map((image) => image.decode()));')
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
