-- Servers of format 1 take this lock first, and fail once they get it.
LOCK duetime_versions;

-- What a deploy was compiled from, once for all its workflows. The digest stays null until the
-- first opening has completed a bundle of format 1.
CREATE TABLE duetime_bundles (
    id     bigint PRIMARY KEY,
    file   text,
    digest bigint,
    body   text NOT NULL
);
INSERT INTO duetime_bundles
    SELECT serial, CASE WHEN from_file THEN '' END, NULL, bundle FROM duetime_versions AS own
    WHERE NOT EXISTS (
        SELECT FROM duetime_versions
        WHERE serial = own.serial - 1 AND from_file = own.from_file AND bundle = own.bundle);

-- A row without a bundle is an undeploy.
ALTER TABLE duetime_versions DROP from_file, DROP bundle, ADD bundle bigint;
UPDATE duetime_versions SET bundle = (SELECT max(id) FROM duetime_bundles WHERE id <= serial);
CREATE INDEX duetime_versions_live ON duetime_versions (workflow) WHERE NOT retired;

ALTER TABLE duetime_instances
    ADD history text NOT NULL DEFAULT '', ADD stamps text NOT NULL DEFAULT '';

ALTER TABLE duetime_receipts ADD digest bigint;

-- Only the first connection can be sure that the tables are no restored backup.
ALTER TABLE duetime_format ADD connections bigint;
UPDATE duetime_format SET connections = format;

CREATE SEQUENCE duetime_event_ids;
SELECT setval('duetime_event_ids', nextval(pg_get_serial_sequence('duetime_events', 'id')), false);

-- The status is ready, leased, delayed, queued or dead. `until` ends a lease or a delay.
DROP INDEX duetime_events_free, duetime_events_held, duetime_events_leases;
ALTER TABLE duetime_events RENAME leased_until TO until;
ALTER TABLE duetime_events ALTER id DROP IDENTITY,
    ADD status text NOT NULL DEFAULT 'ready', ADD error text, ADD stamp bigint;
UPDATE duetime_events AS event
    SET status = CASE WHEN until IS NULL THEN 'queued' ELSE 'leased' END
    FROM (SELECT id, id > min(id) OVER line OR count(until) OVER line > 0 AS waits
          FROM duetime_events WINDOW line AS (PARTITION BY workflow, instance)) AS place
    WHERE place.id = event.id AND (until IS NOT NULL OR waits AND instance IS NOT NULL);
CREATE INDEX duetime_events_ready ON duetime_events (workflow, id) WHERE status = 'ready';
CREATE INDEX duetime_events_front ON duetime_events (instance)
    WHERE status <> 'queued' AND status <> 'dead';
CREATE INDEX duetime_events_queued ON duetime_events (instance, workflow, id)
    WHERE status = 'queued';
CREATE INDEX duetime_events_until ON duetime_events (until) WHERE until > 0;
CREATE INDEX duetime_events_dead ON duetime_events (id) WHERE status = 'dead';

-- The sums of these rows are the totals. Servers add to different rows, so as not to queue.
DROP TABLE duetime_totals;
CREATE TABLE duetime_totals (
    workflow     text COLLATE "C",
    share        integer,
    running      bigint NOT NULL,
    paused       bigint NOT NULL,
    failed       bigint NOT NULL,
    incompatible bigint NOT NULL,
    events       bigint NOT NULL,
    dead         bigint NOT NULL,
    PRIMARY KEY (workflow, share)
);
-- An id that begins with U+0001 holds a workflow's start timers, and is no instance.
INSERT INTO duetime_totals
    SELECT workflow, 0, count(*) FILTER (WHERE state = 'running'),
        count(*) FILTER (WHERE state = 'paused'), count(*) FILTER (WHERE state = 'failed'),
        count(*) FILTER (WHERE state = 'incompatible'), count(*) FILTER (WHERE state = 'event'), 0
    FROM (SELECT workflow, state FROM duetime_instances WHERE ascii(id) <> 1
          UNION ALL SELECT workflow, 'event' FROM duetime_events) AS counted
    GROUP BY workflow;
