"""A small help desk: tickets in SQLite, and their timers in `duetime serve`.

A change to a ticket and its commands are one transaction, through an outbox table. So neither is
lost if the desk crashes, or if the server is away for a while.
"""

import json
import os
import sqlite3
import uuid
from collections.abc import Callable
from typing import Any
from urllib.request import Request, urlopen

Json = dict[str, Any]

HOURS = {"urgent": 4, "normal": 16}
TABLES = """
    CREATE TABLE IF NOT EXISTS tickets (id TEXT PRIMARY KEY, status TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS outbox (place INTEGER PRIMARY KEY, command TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS handled (event INTEGER PRIMARY KEY);
"""


class Desk:
    """Call `relay` after each change, and `work` in a loop."""

    def __init__(self, database: str, url: str, mail: Callable[[str, str], None]) -> None:
        self.db, self.url, self.mail = sqlite3.connect(database), url, mail
        self.db.executescript(TABLES)

    def open(self, ticket: str, customer: str, priority: str) -> None:
        facts = {"Customer": customer, "Hours": HOURS[priority], "Waiting": False}
        start = {"do": "start", "workflow": "Ticket", "context": {"Ticket": facts}}
        with self.db:
            self._change(ticket, "open", start, {"do": "enter", "activity": "resolve"})

    def wait_for_customer(self, ticket: str, waits: bool) -> None:
        update = {"do": "update", "context": {"Ticket": {"Waiting": waits}}}
        with self.db:
            self._change(ticket, "waiting" if waits else "open", update)

    def resolve(self, ticket: str) -> None:
        with self.db:
            self._change(ticket, "resolved", {"do": "jump", "from": "resolve", "to": "close"})

    def reopen(self, ticket: str) -> None:
        with self.db:
            self._change(ticket, "open", {"do": "jump", "from": "close", "to": "resolve"})

    def status(self, ticket: str) -> str:
        row = self.db.execute("SELECT status FROM tickets WHERE id = ?", [ticket]).fetchone()
        return str(row[0])

    def relay(self) -> None:
        """Sends the outbox in order. The commands' ids make it safe to send one twice."""
        while rows := self.db.execute("SELECT * FROM outbox ORDER BY place LIMIT 100").fetchall():
            answer = self.post("/commands", [json.loads(command) for _, command in rows])
            for event in answer["events"]:
                if event["event"] == "rejected":
                    self.mail("operator", f"{event['instance']}: {event['reason']}")
            with self.db:
                self.db.executemany("DELETE FROM outbox WHERE place = ?", [row[:1] for row in rows])

    def work(self, wait: str = "PT0S") -> None:
        """Handles events until none comes within `wait`."""
        claim = {"max": 1, "wait": wait, "context": True}
        while events := self.post("/events/claim", claim)["events"]:
            event = events[0]
            try:
                with self.db:
                    noted = self.db.execute(
                        "INSERT OR IGNORE INTO handled VALUES (?)", [event["id"]]
                    )
                    if noted.rowcount and not event.get("stale"):
                        self._handle(event)
            except OSError as error:
                self.post("/events/release", {"ids": [event["id"]], "error": str(error)})
            else:
                self.post("/events/ack", {"ids": [event["id"]]})
            self.relay()

    def post(self, path: str, body: object) -> Any:
        headers = {"Authorization": "Bearer " + os.environ.get("DUETIME_TOKEN", "")}
        with urlopen(Request(self.url + path, json.dumps(body).encode(), headers), timeout=60) as r:
            return json.load(r)

    def _handle(self, event: Json) -> None:
        ticket, facts = event["instance"], event["context"].get("Ticket")
        match event["event"], event["timer"]:
            case "fired", "breach":
                self.mail("manager", f"{ticket} is late")
            case "fired", "chase":
                self.mail(facts["Customer"], f"{ticket} waits for your answer")
            case "fired", "close":
                self._change(ticket, "closed", {"do": "complete"})
                survey = {"To": facts["Customer"], "Text": f"how did we do on {ticket}?"}
                later = {"do": "schedule", "when": "PT2H", "context": survey}
                self._send(f"survey {ticket}", later)
            case "fired", "schedule":
                self.mail(event["context"]["To"], event["context"]["Text"])
            case _:
                self.mail("operator", f"{ticket}: {event['reason']}")

    def _change(self, ticket: str, status: str, *commands: Json) -> None:
        self.db.execute("REPLACE INTO tickets VALUES (?, ?)", [ticket, status])
        for command in commands:
            self._send(ticket, command)

    def _send(self, instance: str, command: Json) -> None:
        text = json.dumps({**command, "instance": instance, "id": str(uuid.uuid4())})
        self.db.execute("INSERT INTO outbox (command) VALUES (?)", [text])
