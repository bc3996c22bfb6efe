"""A command bot that appends all it is sent to the file in TRANSCRIPT."""

import json
import os
import sys

with open(os.environ["TRANSCRIPT"], "a", encoding="utf-8") as transcript:
    for line in sys.stdin:
        message = json.loads(line)
        print(json.dumps(message), file=transcript, flush=True)
        actions = message.get("observation", {}).get("legal_actions")
        answer = {"action": actions[-1]} if message["type"] == "act" else {}
        print(json.dumps({"protocol": 1} if message["type"] == "hello" else answer), flush=True)
