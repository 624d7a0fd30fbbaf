-- What a deploy was compiled from, once for all its workflows. The digest stays null until the
-- first opening has completed a bundle of format 1.
CREATE TABLE bundles (
    id     INTEGER PRIMARY KEY,
    file   TEXT,
    digest INTEGER,
    body   TEXT NOT NULL
) STRICT;
INSERT INTO bundles
    SELECT serial, iif(from_file, '', NULL), NULL, bundle FROM versions AS own WHERE NOT EXISTS (
        SELECT 1 FROM versions
        WHERE serial = own.serial - 1 AND from_file = own.from_file AND bundle = own.bundle);

-- A row without a bundle is an undeploy.
ALTER TABLE versions RENAME TO old_versions;
CREATE TABLE versions (
    serial   INTEGER PRIMARY KEY,
    workflow TEXT NOT NULL,
    number   INTEGER NOT NULL,
    at       INTEGER NOT NULL,
    bundle   INTEGER,
    retired  INTEGER NOT NULL
) STRICT;
CREATE INDEX versions_live ON versions (workflow) WHERE NOT retired;
INSERT INTO versions
    SELECT serial, workflow, number, at, (SELECT max(id) FROM bundles WHERE id <= serial), retired
    FROM old_versions;
DROP TABLE old_versions;

ALTER TABLE instances ADD history TEXT NOT NULL DEFAULT '';
ALTER TABLE instances ADD stamps TEXT NOT NULL DEFAULT '';

ALTER TABLE receipts ADD digest INTEGER;

-- The status is ready, leased, delayed, queued or dead. `until` ends a lease or a delay.
ALTER TABLE events RENAME TO old_events;
CREATE TABLE events (
    id       INTEGER PRIMARY KEY,
    workflow TEXT NOT NULL,
    instance TEXT,
    at       INTEGER NOT NULL,
    attempt  INTEGER NOT NULL,
    status   TEXT NOT NULL,
    until    INTEGER,
    error    TEXT,
    stamp    INTEGER,
    body     TEXT NOT NULL
) STRICT;
INSERT INTO events
    SELECT id, workflow, instance, at, attempt,
        CASE
            WHEN leased_until IS NOT NULL THEN 'leased'
            WHEN instance IS NULL OR id = min(id) OVER line AND count(leased_until) OVER line = 0
                THEN 'ready'
            ELSE 'queued'
        END,
        leased_until, NULL, NULL, body
    FROM old_events WINDOW line AS (PARTITION BY workflow, instance);
DROP TABLE old_events;
CREATE INDEX events_ready ON events (workflow) WHERE status = 'ready';
CREATE INDEX events_front ON events (instance) WHERE status <> 'queued' AND status <> 'dead';
CREATE INDEX events_queued ON events (instance, workflow) WHERE status = 'queued';
CREATE INDEX events_until ON events (until) WHERE until IS NOT NULL;
CREATE INDEX events_dead ON events (id) WHERE status = 'dead';

CREATE TABLE counters (runs INTEGER NOT NULL, events INTEGER NOT NULL) STRICT;
INSERT INTO counters SELECT last_run, last_event FROM totals;

DROP TABLE totals;
CREATE TABLE totals (
    workflow     TEXT PRIMARY KEY,
    running      INTEGER NOT NULL,
    paused       INTEGER NOT NULL,
    failed       INTEGER NOT NULL,
    incompatible INTEGER NOT NULL,
    events       INTEGER NOT NULL,
    dead         INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
-- An id that begins with U+0001 holds a workflow's start timers, and is no instance.
INSERT INTO totals
    SELECT workflow, sum(state = 'running'), sum(state = 'paused'), sum(state = 'failed'),
        sum(state = 'incompatible'), sum(state = 'event'), 0
    FROM (SELECT workflow, state FROM instances WHERE unicode(id) <> 1
          UNION ALL SELECT workflow, 'event' FROM events)
    GROUP BY workflow;

-- Spare pages, which are given up when the disk is full.
CREATE TABLE reserve (zeros BLOB) STRICT;
