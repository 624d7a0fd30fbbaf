"""APScheduler on SQLite in WAL mode with full sync, running its jobs inline.

`life JOBS` prints the nanoseconds to add a job and to fire it. `delay JOBS RATE` prints the 99th
percentile of the delay in milliseconds, when RATE jobs are due each second.
"""

import sys
import tempfile
import threading
import time
from datetime import UTC, datetime

from apscheduler.executors.debug import DebugExecutor
from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.background import BackgroundScheduler
from sqlalchemy import create_engine, event

mode, jobs = sys.argv[1], int(sys.argv[2])
delays = []
all_fired = threading.Event()


def fire(due, _payload):
    delays.append(time.time() - due)
    if len(delays) == jobs:
        all_fired.set()


def add(due):
    at = datetime.fromtimestamp(due, UTC)
    scheduler.add_job(fire, "date", [due, "x" * 100], run_date=at, misfire_grace_time=None)


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def fire_all():
    scheduler.resume()
    all_fired.wait()
    scheduler.shutdown()


with tempfile.TemporaryDirectory() as folder:
    engine = create_engine(f"sqlite:///{folder}/jobs.db")
    settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL"
    event.listen(engine, "connect", lambda connection, _: connection.executescript(settings))
    scheduler = BackgroundScheduler(
        jobstores={"default": SQLAlchemyJobStore(engine=engine)},
        executors={"default": DebugExecutor()},
        timezone=UTC,
    )
    scheduler.start(paused=True)
    if mode == "life":
        adding = timed(lambda: [add(time.time()) for _ in range(jobs)])
        print((adding + timed(fire_all)) / jobs * 1e9)
    else:
        # The first is due once all have been added, so adding does not compete with firing.
        each = timed(lambda: [add(time.time()) for _ in range(500)]) / 500
        scheduler.remove_all_jobs()
        first = time.time() + each * jobs * 1.5
        for number in range(jobs):
            add(first + number / int(sys.argv[3]))
        fire_all()
        print(sorted(delays)[jobs * 99 // 100] * 1e3)
