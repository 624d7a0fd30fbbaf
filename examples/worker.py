"""Handles what `duetime serve` fires: python3 examples/worker.py [URL]"""

import json
import os
import sys
import time
from urllib.request import Request, urlopen

URL = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:7420"
HEADERS = {"Authorization": "Bearer " + os.environ.get("DUETIME_TOKEN", "")}


def post(path: str, body: object) -> bytes:
    with urlopen(Request(URL + path, json.dumps(body).encode(), HEADERS), timeout=60) as answer:
        return bytes(answer.read())


while True:
    try:
        for event in json.loads(post("/events/claim", {"wait": "PT30S"}))["events"]:
            # Your work goes here. After a crash the event comes again, with the same `id`.
            print(event["id"], event["event"], event.get("instance"), event["timer"], flush=True)
            post("/events/ack", {"ids": [event["id"]]})
    except OSError as error:
        print(f"trying again: {error}", file=sys.stderr)
        time.sleep(1)
