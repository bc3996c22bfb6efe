"""`koikoi play --web` in a process of its own, and a client that needs only the standard library."""

import json
import os
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit


class Served:
    def __init__(self, folder, *words, browser=None):
        command = [sys.executable, "-m", "koikoi", "play", *map(str, words), "--web"]
        self.process = subprocess.Popen(
            command if browser else [*command, "--no-browser"],
            cwd=folder,
            env=os.environ | {"BROWSER": browser, "HOME": str(folder)} if browser else None,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.communicate()[1]
        self.url = urlsplit(self.address)

    def request(self, method, path, body=None, **headers):
        """The status and the text of the answer. `path` follows the address, unless it starts with a slash."""
        connection = HTTPConnection(self.url.netloc, timeout=200)
        headers = {"Content-Type": "application/x-www-form-urlencoded"} | headers
        connection.request(method, path if path.startswith("/") else self.url.path + path, body, headers)
        with connection.getresponse() as response:
            answer = response.status, response.read().decode()
        connection.close()
        return answer

    def state(self):
        return json.loads(self.request("GET", "state")[1])["state"]

    def post(self, path, **form):
        status, text = self.request("POST", path, urlencode({"moment": self.state()["moment"]} | form))
        return status, json.loads(text)

    def step(self):
        """Does what the stage calls for; the person makes their last choice."""
        state = self.state()
        if state["stage"] == "your move":
            return self.post("play", action=state["choices"][-1]["action"])
        return self.post("opponent" if state["stage"] == "their move" else "next-round")

    def close(self):
        self.process.kill()
        self.process.communicate()
