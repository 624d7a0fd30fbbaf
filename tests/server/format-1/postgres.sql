CREATE TABLE duetime_events (
    id bigint NOT NULL,
    workflow text NOT NULL COLLATE pg_catalog."C",
    instance text COLLATE pg_catalog."C",
    at bigint NOT NULL,
    attempt bigint DEFAULT 0 NOT NULL,
    leased_until bigint,
    body text NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.05', vacuum_truncate='false');
ALTER TABLE duetime_events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME duetime_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE duetime_format (
    format integer NOT NULL
);
CREATE TABLE duetime_instances (
    id text NOT NULL COLLATE pg_catalog."C",
    workflow text NOT NULL,
    version bigint NOT NULL,
    state text NOT NULL,
    due bigint,
    body text NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.05');
CREATE TABLE duetime_receipts (
    id text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    answer text NOT NULL
);
CREATE SEQUENCE duetime_runs
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE duetime_totals (
    share integer NOT NULL,
    running bigint NOT NULL,
    paused bigint NOT NULL,
    failed bigint NOT NULL,
    incompatible bigint NOT NULL,
    events bigint NOT NULL
);
CREATE TABLE duetime_versions (
    serial bigint NOT NULL,
    workflow text NOT NULL,
    number bigint NOT NULL,
    at bigint NOT NULL,
    from_file boolean NOT NULL,
    retired boolean DEFAULT false NOT NULL,
    bundle text NOT NULL
);
INSERT INTO duetime_events OVERRIDING SYSTEM VALUE VALUES (2, 'Desk', 'a', 1798903325328, 0, NULL, '{"at":"2027-01-02T15:22:05.328Z","workflow":"Desk","instance":"a","run":2,"event":"fired","timer":"ping","occurrence":1,"due":"2027-01-02T15:22:05.328Z","activity":"work","token":2}');
INSERT INTO duetime_events OVERRIDING SYSTEM VALUE VALUES (3, 'Desk', 'b', 1798903325330, 0, NULL, '{"at":"2027-01-02T15:22:05.330Z","workflow":"Desk","instance":"b","run":3,"event":"fired","timer":"ping","occurrence":1,"due":"2027-01-02T15:22:05.330Z","activity":"work","token":1}');
INSERT INTO duetime_events OVERRIDING SYSTEM VALUE VALUES (4, 'Desk', 'b', 1798903325330, 0, NULL, '{"at":"2027-01-02T15:22:05.330Z","workflow":"Desk","instance":"b","run":3,"event":"fired","timer":"ping","occurrence":1,"due":"2027-01-02T15:22:05.330Z","activity":"work","token":2}');
INSERT INTO duetime_events OVERRIDING SYSTEM VALUE VALUES (5, 'Desk', 'c', 1798903325331, 0, NULL, '{"at":"2027-01-02T15:22:05.331Z","workflow":"Desk","instance":"c","run":4,"event":"fired","timer":"ping","occurrence":1,"due":"2027-01-02T15:22:05.331Z","activity":"work","token":1}');
INSERT INTO duetime_events OVERRIDING SYSTEM VALUE VALUES (6, 'Desk', 'c', 1798903325331, 0, NULL, '{"at":"2027-01-02T15:22:05.331Z","workflow":"Desk","instance":"c","run":4,"event":"fired","timer":"ping","occurrence":1,"due":"2027-01-02T15:22:05.331Z","activity":"work","token":2}');
INSERT INTO duetime_events OVERRIDING SYSTEM VALUE VALUES (1, 'Desk', 'a', 1798903325328, 1, 1798906925332, '{"at":"2027-01-02T15:22:05.328Z","workflow":"Desk","instance":"a","run":2,"event":"fired","timer":"ping","occurrence":1,"due":"2027-01-02T15:22:05.328Z","activity":"work","token":1}');
INSERT INTO duetime_format VALUES (1);
INSERT INTO duetime_instances VALUES ('Desk', 'Desk', 1, 'running', 1799053200000, '{"workflow":{"name":"Desk","version":1},"run":0,"timers":[{"name":"report","due":"2027-01-04T09:00:00.000Z","progress":{"position":{"anchor":"2027-01-02T15:22:04.794Z","slot":{"number":63934650000000,"at":"2027-01-04T09:00:00.000Z"}}}}],"status":{"holds_start_timers":true}}');
INSERT INTO duetime_instances VALUES ('P1', 'P1', 2, 'running', NULL, '{"workflow":{"name":"P1","version":2},"run":0,"status":{"holds_start_timers":true}}');
INSERT INTO duetime_instances VALUES ('P2', 'P2', 2, 'running', NULL, '{"workflow":{"name":"P2","version":2},"run":0,"status":{"holds_start_timers":true}}');
INSERT INTO duetime_instances VALUES ('P3', 'P3', 2, 'running', NULL, '{"workflow":{"name":"P3","version":2},"run":0,"status":{"holds_start_timers":true}}');
INSERT INTO duetime_instances VALUES ('p', 'P2', 2, 'running', 1799076124806, '{"workflow":{"name":"P2","version":2},"run":1,"activities":[{"name":"wait"}],"timers":[{"name":"wait","scope":1,"due":"2027-01-04T15:22:04.806Z","progress":{}}]}');
INSERT INTO duetime_instances VALUES ('a', 'Desk', 1, 'running', 1798932125328, '{"workflow":{"name":"Desk","version":1},"run":2,"context":{"Due":"2090-03-09T12:00Z","Waiting":false,"Done":false},"activities":[{"name":"work","visit":{"token":1}},{"name":"work","visit":{"token":2}}],"timers":[{"name":"ping","scope":1,"phase":"spent","due":"2027-01-02T15:22:05.328Z"},{"name":"ping","scope":2,"phase":"spent","due":"2027-01-02T15:22:05.328Z"},{"name":"breach","scope":1,"due":"2027-01-02T23:22:05.328Z"},{"name":"breach","scope":2,"due":"2027-01-02T23:22:05.328Z"},{"name":"due","scope":1,"due":"2090-03-09T12:00:00.000Z","progress":{"tracked":{"armed":"2027-01-02T15:22:05.328Z","zone":"UTC","result":"2090-03-09T12:00:00.000Z"}}},{"name":"due","scope":2,"due":"2090-03-09T12:00:00.000Z","progress":{"tracked":{"armed":"2027-01-02T15:22:05.328Z","zone":"UTC","result":"2090-03-09T12:00:00.000Z"}}}]}');
INSERT INTO duetime_instances VALUES ('b', 'Desk', 1, 'running', 3792744000000, '{"workflow":{"name":"Desk","version":1},"run":3,"context":{"Due":"2090-03-09T12:00Z","Waiting":true,"Done":false},"activities":[{"name":"work","visit":{"token":1}}],"timers":[{"name":"ping","scope":1,"phase":"spent","due":"2027-01-02T15:22:05.330Z"},{"name":"breach","scope":1,"phase":"stopped","due":"2027-01-02T23:22:05.330Z","progress":{"left":28799996}},{"name":"due","scope":1,"due":"2090-03-09T12:00:00.000Z","progress":{"tracked":{"armed":"2027-01-02T15:22:05.330Z","zone":"UTC","result":"2090-03-09T12:00:00.000Z"}}}]}');
INSERT INTO duetime_instances VALUES ('c', 'Desk', 1, 'paused', 1798932125331, '{"workflow":{"name":"Desk","version":1},"run":4,"context":{"Due":"2090-03-09T12:00Z","Waiting":false,"Done":false},"activities":[{"name":"work","visit":{"token":1}},{"name":"work","visit":{"token":2}}],"timers":[{"name":"ping","scope":1,"phase":"spent","due":"2027-01-02T15:22:05.331Z"},{"name":"ping","scope":2,"phase":"spent","due":"2027-01-02T15:22:05.331Z"},{"name":"breach","scope":1,"due":"2027-01-02T23:22:05.331Z"},{"name":"breach","scope":2,"due":"2027-01-02T23:22:05.331Z"},{"name":"due","scope":1,"due":"2090-03-09T12:00:00.000Z","progress":{"tracked":{"armed":"2027-01-02T15:22:05.331Z","zone":"UTC","result":"2090-03-09T12:00:00.000Z"}}},{"name":"due","scope":2,"due":"2090-03-09T12:00:00.000Z","progress":{"tracked":{"armed":"2027-01-02T15:22:05.331Z","zone":"UTC","result":"2090-03-09T12:00:00.000Z"}}}],"status":{"state":"paused"}}');
INSERT INTO duetime_receipts VALUES ('a1', 1798903325328, '{"at":"2027-01-02T15:22:05.328Z","workflow":"Desk","instance":"a","run":2,"event":"scheduled","timer":"ping","due":"2027-01-02T15:22:05.328Z","activity":"work","token":1}
{"at":"2027-01-02T15:22:05.328Z","workflow":"Desk","instance":"a","run":2,"event":"scheduled","timer":"breach","due":"2027-01-02T23:22:05.328Z","activity":"work","token":1}
{"at":"2027-01-02T15:22:05.328Z","workflow":"Desk","instance":"a","run":2,"event":"scheduled","timer":"due","due":"2090-03-09T12:00:00.000Z","activity":"work","token":1}
{"at":"2027-01-02T15:22:05.328Z","workflow":"Desk","instance":"a","run":2,"event":"fired","timer":"ping","occurrence":1,"due":"2027-01-02T15:22:05.328Z","activity":"work","token":1}
');
INSERT INTO duetime_receipts VALUES ('a2', 1798903325328, '{"at":"2027-01-02T15:22:05.328Z","workflow":"Desk","instance":"a","run":2,"event":"scheduled","timer":"ping","due":"2027-01-02T15:22:05.328Z","activity":"work","token":2}
{"at":"2027-01-02T15:22:05.328Z","workflow":"Desk","instance":"a","run":2,"event":"scheduled","timer":"breach","due":"2027-01-02T23:22:05.328Z","activity":"work","token":2}
{"at":"2027-01-02T15:22:05.328Z","workflow":"Desk","instance":"a","run":2,"event":"scheduled","timer":"due","due":"2090-03-09T12:00:00.000Z","activity":"work","token":2}
{"at":"2027-01-02T15:22:05.328Z","workflow":"Desk","instance":"a","run":2,"event":"fired","timer":"ping","occurrence":1,"due":"2027-01-02T15:22:05.328Z","activity":"work","token":2}
');
INSERT INTO duetime_receipts VALUES ('b1', 1798903325330, '{"at":"2027-01-02T15:22:05.330Z","workflow":"Desk","instance":"b","run":3,"event":"scheduled","timer":"ping","due":"2027-01-02T15:22:05.330Z","activity":"work","token":1}
{"at":"2027-01-02T15:22:05.330Z","workflow":"Desk","instance":"b","run":3,"event":"scheduled","timer":"breach","due":"2027-01-02T23:22:05.330Z","activity":"work","token":1}
{"at":"2027-01-02T15:22:05.330Z","workflow":"Desk","instance":"b","run":3,"event":"scheduled","timer":"due","due":"2090-03-09T12:00:00.000Z","activity":"work","token":1}
{"at":"2027-01-02T15:22:05.330Z","workflow":"Desk","instance":"b","run":3,"event":"fired","timer":"ping","occurrence":1,"due":"2027-01-02T15:22:05.330Z","activity":"work","token":1}
');
INSERT INTO duetime_receipts VALUES ('b2', 1798903325330, '{"at":"2027-01-02T15:22:05.330Z","workflow":"Desk","instance":"b","run":3,"event":"scheduled","timer":"ping","due":"2027-01-02T15:22:05.330Z","activity":"work","token":2}
{"at":"2027-01-02T15:22:05.330Z","workflow":"Desk","instance":"b","run":3,"event":"scheduled","timer":"breach","due":"2027-01-02T23:22:05.330Z","activity":"work","token":2}
{"at":"2027-01-02T15:22:05.330Z","workflow":"Desk","instance":"b","run":3,"event":"scheduled","timer":"due","due":"2090-03-09T12:00:00.000Z","activity":"work","token":2}
{"at":"2027-01-02T15:22:05.330Z","workflow":"Desk","instance":"b","run":3,"event":"fired","timer":"ping","occurrence":1,"due":"2027-01-02T15:22:05.330Z","activity":"work","token":2}
');
INSERT INTO duetime_receipts VALUES ('c1', 1798903325331, '{"at":"2027-01-02T15:22:05.331Z","workflow":"Desk","instance":"c","run":4,"event":"scheduled","timer":"ping","due":"2027-01-02T15:22:05.331Z","activity":"work","token":1}
{"at":"2027-01-02T15:22:05.331Z","workflow":"Desk","instance":"c","run":4,"event":"scheduled","timer":"breach","due":"2027-01-02T23:22:05.331Z","activity":"work","token":1}
{"at":"2027-01-02T15:22:05.331Z","workflow":"Desk","instance":"c","run":4,"event":"scheduled","timer":"due","due":"2090-03-09T12:00:00.000Z","activity":"work","token":1}
{"at":"2027-01-02T15:22:05.331Z","workflow":"Desk","instance":"c","run":4,"event":"fired","timer":"ping","occurrence":1,"due":"2027-01-02T15:22:05.331Z","activity":"work","token":1}
');
INSERT INTO duetime_receipts VALUES ('c2', 1798903325331, '{"at":"2027-01-02T15:22:05.331Z","workflow":"Desk","instance":"c","run":4,"event":"scheduled","timer":"ping","due":"2027-01-02T15:22:05.331Z","activity":"work","token":2}
{"at":"2027-01-02T15:22:05.331Z","workflow":"Desk","instance":"c","run":4,"event":"scheduled","timer":"breach","due":"2027-01-02T23:22:05.331Z","activity":"work","token":2}
{"at":"2027-01-02T15:22:05.331Z","workflow":"Desk","instance":"c","run":4,"event":"scheduled","timer":"due","due":"2090-03-09T12:00:00.000Z","activity":"work","token":2}
{"at":"2027-01-02T15:22:05.331Z","workflow":"Desk","instance":"c","run":4,"event":"fired","timer":"ping","occurrence":1,"due":"2027-01-02T15:22:05.331Z","activity":"work","token":2}
');
INSERT INTO duetime_receipts VALUES ('no', 1798903325334, '{"at":"2027-01-02T15:22:05.334Z","workflow":"Desk","instance":"b","run":3,"event":"rejected","reason":"`x` is not active","activity":"x"}
');
INSERT INTO duetime_totals VALUES (0, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (1, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (2, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (3, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (4, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (5, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (6, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (7, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (8, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (9, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (10, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (11, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (12, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (13, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (14, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (15, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (16, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (17, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (18, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (19, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (20, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (21, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (22, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (23, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (24, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (25, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (26, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (27, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (28, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (29, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (30, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (31, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (32, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (33, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (34, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (35, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (36, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (37, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (38, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (39, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (40, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (41, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (42, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (43, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (45, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (46, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (47, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (48, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (49, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (50, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (51, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (52, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (53, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (54, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (55, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (56, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (57, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (58, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (59, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (60, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (61, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (62, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (63, 0, 0, 0, 0, 0);
INSERT INTO duetime_totals VALUES (44, 3, 1, 0, 0, 6);
INSERT INTO duetime_versions VALUES (1, 'Desk', 1, 1798903324794, true, false, '{"source":"workflow = \"Desk\"\nschema = \"s.toml\"\ntimers.ping = { attached_to = \"work\", after = \"PT0S\", until = \"$Done\" }\ntimers.breach = { attached_to = \"work\", after = \"PT8H\", pause_while = \"$Waiting\" }\ntimers.due = { attached_to = \"work\", at = \"$Due\", track = true }\ntimers.week = { attached_to = \"plan\", at = \"addDays(beginOfWeek($Due), 1)\" }\ntimers.report = { kind = \"start\", cycle = \"0 0 9 ? * 2\" }\n","files":{"s.toml":"[variables]\nDue = \"DateTime\"\nWaiting = \"Boolean\"\nDone = \"Boolean\"\n"},"weekdays":"quartz"}');
INSERT INTO duetime_versions VALUES (5, 'P1', 2, 1798903324814, false, false, '{"source":"<definitions xmlns=\"http://www.omg.org/spec/BPMN/20100524/MODEL\"><process id=\"P1\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P2D</timeDuration></timerEventDefinition></intermediateCatchEvent></process><process id=\"P2\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P3D</timeDuration></timerEventDefinition></intermediateCatchEvent></process><process id=\"P3\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P4D</timeDuration></timerEventDefinition></intermediateCatchEvent></process></definitions>","files":{}}');
INSERT INTO duetime_versions VALUES (6, 'P2', 2, 1798903324814, false, false, '{"source":"<definitions xmlns=\"http://www.omg.org/spec/BPMN/20100524/MODEL\"><process id=\"P1\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P2D</timeDuration></timerEventDefinition></intermediateCatchEvent></process><process id=\"P2\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P3D</timeDuration></timerEventDefinition></intermediateCatchEvent></process><process id=\"P3\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P4D</timeDuration></timerEventDefinition></intermediateCatchEvent></process></definitions>","files":{}}');
INSERT INTO duetime_versions VALUES (7, 'P3', 2, 1798903324814, false, false, '{"source":"<definitions xmlns=\"http://www.omg.org/spec/BPMN/20100524/MODEL\"><process id=\"P1\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P2D</timeDuration></timerEventDefinition></intermediateCatchEvent></process><process id=\"P2\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P3D</timeDuration></timerEventDefinition></intermediateCatchEvent></process><process id=\"P3\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P4D</timeDuration></timerEventDefinition></intermediateCatchEvent></process></definitions>","files":{}}');
INSERT INTO duetime_versions VALUES (2, 'P1', 1, 1798903324800, false, true, '{"source":"<definitions xmlns=\"http://www.omg.org/spec/BPMN/20100524/MODEL\"><process id=\"P1\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P1D</timeDuration></timerEventDefinition></intermediateCatchEvent></process><process id=\"P2\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P2D</timeDuration></timerEventDefinition></intermediateCatchEvent></process><process id=\"P3\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P3D</timeDuration></timerEventDefinition></intermediateCatchEvent></process></definitions>","files":{}}');
INSERT INTO duetime_versions VALUES (3, 'P2', 1, 1798903324800, false, true, '{"source":"<definitions xmlns=\"http://www.omg.org/spec/BPMN/20100524/MODEL\"><process id=\"P1\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P1D</timeDuration></timerEventDefinition></intermediateCatchEvent></process><process id=\"P2\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P2D</timeDuration></timerEventDefinition></intermediateCatchEvent></process><process id=\"P3\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P3D</timeDuration></timerEventDefinition></intermediateCatchEvent></process></definitions>","files":{}}');
INSERT INTO duetime_versions VALUES (4, 'P3', 1, 1798903324800, false, true, '{"source":"<definitions xmlns=\"http://www.omg.org/spec/BPMN/20100524/MODEL\"><process id=\"P1\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P1D</timeDuration></timerEventDefinition></intermediateCatchEvent></process><process id=\"P2\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P2D</timeDuration></timerEventDefinition></intermediateCatchEvent></process><process id=\"P3\"><intermediateCatchEvent id=\"wait\"><timerEventDefinition><timeDuration>P3D</timeDuration></timerEventDefinition></intermediateCatchEvent></process></definitions>","files":{}}');
SELECT pg_catalog.setval('duetime_events_id_seq', 6, true);
SELECT pg_catalog.setval('duetime_runs', 256, true);
ALTER TABLE ONLY duetime_events
    ADD CONSTRAINT duetime_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY duetime_instances
    ADD CONSTRAINT duetime_instances_pkey PRIMARY KEY (id);
ALTER TABLE ONLY duetime_receipts
    ADD CONSTRAINT duetime_receipts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY duetime_totals
    ADD CONSTRAINT duetime_totals_pkey PRIMARY KEY (share);
ALTER TABLE ONLY duetime_versions
    ADD CONSTRAINT duetime_versions_pkey PRIMARY KEY (serial);
CREATE INDEX duetime_events_free ON duetime_events USING btree (workflow, id) WHERE (leased_until IS NULL);
CREATE INDEX duetime_events_held ON duetime_events USING btree (instance) WHERE ((leased_until IS NOT NULL) AND (instance IS NOT NULL));
CREATE INDEX duetime_events_leases ON duetime_events USING btree (leased_until) WHERE (leased_until > 0);
CREATE INDEX duetime_instances_due ON duetime_instances USING btree (due, id) WHERE ((state = 'running'::text) AND (due IS NOT NULL));
CREATE INDEX duetime_instances_halted ON duetime_instances USING btree (id) WHERE (state <> 'running'::text);
CREATE INDEX duetime_instances_halted_due ON duetime_instances USING btree (due, id) WHERE ((state <> 'running'::text) AND (due IS NOT NULL));
CREATE INDEX duetime_receipts_age ON duetime_receipts USING btree (at);
