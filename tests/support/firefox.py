"""Drives Debian's Firefox over WebDriver BiDi. Playwright needs a build of its own."""

import asyncio
import json
import shutil
import subprocess
from contextlib import closing, contextmanager

import aiohttp

from support import eventually, lacking

PREFERENCES = {"browser.download.folderList": 2, "browser.download.useDownloadDir": True}


class Firefox:
    def __init__(self, run, socket, downloads):
        self._run, self._socket, self.downloads = run, socket, downloads
        self._ask("session.new", capabilities={})
        self._tab = self._ask("browsingContext.create", type="tab")["context"]

    def open(self, address, width):
        size = {"width": width, "height": 800}
        self._ask("browsingContext.setViewport", context=self._tab, viewport=size)
        self._ask("browsingContext.navigate", context=self._tab, url=address, wait="complete")
        eventually(lambda: self.evaluate("!!document.querySelector('#answer')"))

    def evaluate(self, expression):
        """Give the value of an expression, or of its promise, by way of JSON."""
        script = f"Promise.resolve({expression}).then((value) => JSON.stringify(value ?? null))"
        return json.loads(self.run(script)["value"])

    def run(self, script):
        options = {"target": {"context": self._tab}, "awaitPromise": True, "userActivation": True}
        answer = self._ask("script.evaluate", expression=script, **options)
        assert answer["type"] == "success", answer
        return answer["result"]

    def _ask(self, method, **params):
        self._run(self._socket.send_json({"id": 1, "method": method, "params": params}))
        answer = self._run(self._socket.receive_json(timeout=120))
        assert answer["type"] == "success", answer
        return answer["result"]


@contextmanager
def firefox(folder):
    program = shutil.which("firefox-esr") or lacking("firefox-esr is not on PATH")
    (downloads := folder / "downloads").mkdir()
    preferences = PREFERENCES | {"browser.download.dir": str(downloads)}
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (folder / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--profile", folder, "--remote-debugging-port", "0"]
    note = folder / "WebDriverBiDiServer.json"

    async def connect():
        session, port = aiohttp.ClientSession(), json.loads(note.read_text())["ws_port"]
        return session, await session.ws_connect(f"ws://127.0.0.1:{port}/session")

    with (
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as process,
        closing(asyncio.new_event_loop()) as loop,
    ):
        try:
            eventually(lambda: note.exists() and note.read_text())
            session, socket = loop.run_until_complete(connect())
            yield Firefox(loop.run_until_complete, socket, downloads)
            loop.run_until_complete(session.close())
        finally:
            process.terminate()
