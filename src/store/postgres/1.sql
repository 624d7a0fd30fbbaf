-- Times are milliseconds since 1970. Each partial index costs only the rows that it covers.

CREATE TABLE duetime_format (format integer NOT NULL);
INSERT INTO duetime_format VALUES (0);

CREATE TABLE duetime_versions (
    serial    bigint PRIMARY KEY,
    workflow  text NOT NULL,
    number    bigint NOT NULL,
    at        bigint NOT NULL,
    from_file boolean NOT NULL,
    retired   boolean NOT NULL DEFAULT false,
    bundle    text NOT NULL
);

CREATE SEQUENCE duetime_runs;

CREATE TABLE duetime_instances (
    id       text COLLATE "C" PRIMARY KEY,
    workflow text NOT NULL,
    version  bigint NOT NULL,
    state    text NOT NULL,
    due      bigint,
    body     text NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX duetime_instances_due ON duetime_instances (due, id)
    WHERE state = 'running' AND due IS NOT NULL;
CREATE INDEX duetime_instances_halted ON duetime_instances (id) WHERE state <> 'running';
CREATE INDEX duetime_instances_halted_due ON duetime_instances (due, id)
    WHERE state <> 'running' AND due IS NOT NULL;

-- An instance is locked while its events are numbered, so their ids are in its order.
CREATE TABLE duetime_events (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workflow     text COLLATE "C" NOT NULL,
    instance     text COLLATE "C",
    at           bigint NOT NULL,
    attempt      bigint NOT NULL DEFAULT 0,
    leased_until bigint,
    body         text NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false);
CREATE INDEX duetime_events_free ON duetime_events (workflow, id) WHERE leased_until IS NULL;
CREATE INDEX duetime_events_held ON duetime_events (instance)
    WHERE leased_until IS NOT NULL AND instance IS NOT NULL;
CREATE INDEX duetime_events_leases ON duetime_events (leased_until) WHERE leased_until > 0;

-- The answers to commands that had an id.
CREATE TABLE duetime_receipts (
    id     text COLLATE "C" PRIMARY KEY,
    at     bigint NOT NULL,
    answer text NOT NULL
);
CREATE INDEX duetime_receipts_age ON duetime_receipts (at);

-- The sums of these rows are the totals. Servers add to different rows, so as not to queue.
CREATE TABLE duetime_totals (
    share        integer PRIMARY KEY,
    running      bigint NOT NULL,
    paused       bigint NOT NULL,
    failed       bigint NOT NULL,
    incompatible bigint NOT NULL,
    events       bigint NOT NULL
);
INSERT INTO duetime_totals SELECT generate_series(0, 63), 0, 0, 0, 0, 0;
