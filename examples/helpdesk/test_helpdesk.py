"""A week of tickets on a still clock: python3 examples/helpdesk/test_helpdesk.py

It starts the `duetime` on the path, or the one that the variable DUETIME names.
"""

import json
import os
import subprocess
import threading
import unittest
from datetime import datetime, timedelta
from pathlib import Path

from helpdesk import Desk

MONDAY = datetime.fromisoformat("2027-03-01T00:00+01:00")
DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


class Week(unittest.TestCase):
    def setUp(self) -> None:
        timers = Path(__file__).with_name("helpdesk.timers.toml")
        command = [os.environ.get("DUETIME", "duetime"), "serve", str(timers), "--log", "json"]
        command += ["--store", ":memory:", "--now", MONDAY.isoformat(), "--listen", "127.0.0.1:0"]
        server = self.enterContext(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        self.addCleanup(server.terminate)
        assert server.stderr
        url = next(line["address"] for line in map(json.loads, server.stderr) if "address" in line)
        # A log that nobody reads would fill its pipe.
        threading.Thread(target=server.stderr.read, daemon=True).start()

        self.now = MONDAY
        self.sent: list[str] = []
        self.bouncing: set[str] = set()
        self.desk = Desk(":memory:", url, self.mail)
        self.addCleanup(self.desk.db.close)

    def mail(self, to: str, text: str) -> None:
        if to in self.bouncing:
            raise OSError("the mailbox is full")
        self.sent.append(f"{DAYS[self.now.weekday()]} {self.now:%H:%M} {to}: {text}")

    def until(self, day: str, hour: int, *, is_down: bool = False) -> None:
        """Lets time pass an hour at a time, with the desk's worker running unless it is down."""
        self.desk.relay()
        while self.now < MONDAY + timedelta(days=DAYS.index(day), hours=hour):
            self.now += timedelta(hours=1)
            self.desk.post("/commands", {"do": "advance", "at": self.now.isoformat()})
            if not is_down:
                self.desk.work()

    def test_a_week_of_tickets(self) -> None:
        desk = self.desk
        self.until("Mon", 10)
        desk.open("printer", "ann", "normal")
        desk.open("login", "bob", "normal")
        self.until("Mon", 15)
        desk.open("outage", "cem", "urgent")
        desk.resolve("printer")
        desk.wait_for_customer("login", True)
        self.until("Tue", 12)
        desk.resolve("outage")
        self.until("Wed", 16)
        desk.wait_for_customer("login", False)
        desk.reopen("outage")
        self.until("Thu", 10)
        desk.resolve("outage")
        self.until("Sun", 23)

        self.assertEqual(
            self.sent,
            [
                "Tue 11:00 manager: outage is late",
                "Tue 15:00 bob: login waits for your answer",
                "Wed 15:00 bob: login waits for your answer",
                "Wed 17:00 ann: how did we do on printer?",
                "Fri 11:00 manager: login is late",
                "Sat 12:00 cem: how did we do on outage?",
            ],
        )
        statuses = [desk.status(ticket) for ticket in ("printer", "login", "outage")]
        self.assertEqual(statuses, ["closed", "open", "closed"])

    def test_reminders_from_an_outage_are_not_sent_once_the_customer_has_answered(self) -> None:
        for ticket, customer in ("login", "bob"), ("printer", "ann"):
            self.desk.open(ticket, customer, "normal")
            self.desk.wait_for_customer(ticket, True)
        self.until("Wed", 8, is_down=True)
        self.desk.wait_for_customer("login", False)
        self.until("Wed", 9)
        self.assertEqual(self.sent, ["Wed 09:00 ann: printer waits for your answer"] * 2)

    def test_a_mailbox_that_bounces_holds_up_no_other(self) -> None:
        self.bouncing.add("bob")
        for ticket, customer in ("login", "bob"), ("printer", "ann"):
            self.desk.open(ticket, customer, "normal")
            self.desk.wait_for_customer(ticket, True)
        self.until("Tue", 5)
        self.bouncing.clear()
        self.until("Tue", 9)
        self.assertEqual(
            self.sent,
            [
                "Tue 00:00 ann: printer waits for your answer",
                "Tue 06:00 bob: login waits for your answer",
            ],
        )


if __name__ == "__main__":
    unittest.main()
