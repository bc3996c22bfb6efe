"""A command bot. Its argument is what it does at its first decision in seat 0, or as it starts."""

import json
import os
import signal
import sys
import time
from pathlib import Path

deed = sys.argv[1]
if deed == "die-once" and not Path("died").exists():
    Path("died").touch()
    os.kill(os.getpid(), signal.SIGKILL)
for line in sys.stdin:
    message, reply = json.loads(line), {}
    if message["type"] == "hello":
        reply = {"protocol": 1}
    elif message["type"] == "act":
        seen = message["observation"]
        reply = {"action": seen["legal_actions"][0]}
        if seen["seat"] == 0 and deed == "late":
            time.sleep(1.0)
        elif seen["seat"] == 0 and deed == "exit":
            sys.exit(4)
        elif deed == "flood":
            sys.stderr.write("x" * 100_000)
        elif deed == "hold" and Path(os.environ["HOLD_FILE"]).exists():
            Path(f"thinking-{os.getpid()}").touch()
            time.sleep(1000)
    print(json.dumps(reply), flush=True)
