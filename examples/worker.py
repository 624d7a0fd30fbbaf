"""Handles what `duetime serve` fires: python3 examples/worker.py [URL]"""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from typing import Any
from urllib.request import Request, urlopen

URL = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:7420"
HEADERS = {"Authorization": "Bearer " + os.environ.get("DUETIME_TOKEN", "")}
LEASE_SECONDS = 30
LEASE = f"PT{LEASE_SECONDS}S"
MOST_ATTEMPTS = 20


def handle(event: dict[str, Any]) -> None:
    """Your work goes here. After an exception or a crash the event comes again, with its `id`."""
    print(event["id"], event["event"], event.get("instance"), event["timer"], flush=True)


def post(path: str, body: object) -> Any:
    with urlopen(Request(URL + path, json.dumps(body).encode(), HEADERS), timeout=60) as answer:
        return json.load(answer)


def keep_lease(ids: list[int], done: threading.Event) -> None:
    """Keeps other workers off an event, however long its work takes."""
    while not done.wait(LEASE_SECONDS / 3):
        with suppress(OSError):
            post("/events/extend", {"ids": ids, "lease": LEASE})


def work(event: dict[str, Any]) -> None:
    ids, done = [event["id"]], threading.Event()
    threading.Thread(target=keep_lease, args=(ids, done), daemon=True).start()
    try:
        if not event.get("stale"):
            handle(event)
    except Exception as error:  # noqa: BLE001 - no failure of one event may stop the others
        print(f"event {event['id']} failed: {error!r}", file=sys.stderr)
        dead = event["attempt"] >= MOST_ATTEMPTS
        post("/events/release", {"ids": ids, "error": repr(error), "dead": dead})
    else:
        post("/events/ack", {"ids": ids})
    finally:
        done.set()


if __name__ == "__main__":
    # One at a time, so that an event that fails takes no other with it. For more, run more workers.
    claim = {"max": 1, "wait": "PT30S", "lease": LEASE, "context": True}
    while True:
        try:
            for claimed in post("/events/claim", claim)["events"]:
                work(claimed)
        except OSError as error:
            print(f"trying again: {error}", file=sys.stderr)
            time.sleep(1)
