LOCK duetime_versions;

-- Ties are in the table's own order, so that adding or firing many at once touches few pages.
DROP INDEX duetime_instances_due, duetime_instances_halted_due;
ALTER TABLE duetime_instances ADD place bigint GENERATED ALWAYS AS IDENTITY (CACHE 1000);
CREATE INDEX duetime_instances_due ON duetime_instances (due, place)
    WHERE state = 'running' AND due IS NOT NULL;
CREATE INDEX duetime_instances_halted_due ON duetime_instances (due, place)
    WHERE state <> 'running' AND due IS NOT NULL;
