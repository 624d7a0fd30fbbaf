-- Times are milliseconds since 1970. Each partial index costs only the rows that it covers.

CREATE TABLE versions (
    serial    INTEGER PRIMARY KEY,
    workflow  TEXT NOT NULL,
    number    INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    from_file INTEGER NOT NULL,
    retired   INTEGER NOT NULL DEFAULT 0,
    bundle    TEXT NOT NULL
) STRICT;

CREATE TABLE instances (
    id       TEXT NOT NULL UNIQUE,
    workflow TEXT NOT NULL,
    version  INTEGER NOT NULL,
    state    TEXT NOT NULL,
    due      INTEGER,
    body     TEXT NOT NULL
) STRICT;
-- Ties are in the table's own order, so firing or migrating many at once touches few pages.
CREATE INDEX instances_due ON instances (due) WHERE state = 'running' AND due IS NOT NULL;
CREATE INDEX instances_halted ON instances (id) WHERE state <> 'running';
CREATE INDEX instances_halted_due ON instances (due) WHERE state <> 'running' AND due IS NOT NULL;

CREATE TABLE events (
    id           INTEGER PRIMARY KEY,
    workflow     TEXT NOT NULL,
    instance     TEXT,
    at           INTEGER NOT NULL,
    attempt      INTEGER NOT NULL DEFAULT 0,
    leased_until INTEGER,
    body         TEXT NOT NULL
) STRICT;
CREATE INDEX events_free ON events (workflow) WHERE leased_until IS NULL;
CREATE INDEX events_held ON events (instance) WHERE leased_until IS NOT NULL;
CREATE INDEX events_leases ON events (leased_until) WHERE leased_until IS NOT NULL;

-- The answers to commands that had an id.
CREATE TABLE receipts (
    id     TEXT NOT NULL UNIQUE,
    at     INTEGER NOT NULL,
    answer TEXT NOT NULL
) STRICT;
CREATE INDEX receipts_age ON receipts (at);

CREATE TABLE totals (
    running      INTEGER NOT NULL,
    paused       INTEGER NOT NULL,
    failed       INTEGER NOT NULL,
    incompatible INTEGER NOT NULL,
    events       INTEGER NOT NULL,
    last_event   INTEGER NOT NULL,
    last_run     INTEGER NOT NULL
) STRICT;
INSERT INTO totals VALUES (0, 0, 0, 0, 0, 0, 0);
