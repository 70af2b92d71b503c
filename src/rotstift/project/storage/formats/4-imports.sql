-- Imports and merges are a log. Rows from earlier formats have no time, and say only what was read.
ALTER TABLE imports ADD COLUMN kind TEXT NOT NULL DEFAULT 'import';
ALTER TABLE imports ADD COLUMN time TEXT NOT NULL DEFAULT '';
ALTER TABLE imports ADD COLUMN name TEXT NOT NULL DEFAULT '';
ALTER TABLE imports ADD COLUMN counts TEXT NOT NULL DEFAULT '{}';  -- JSON: what it changed
ALTER TABLE imports ADD COLUMN last_decision INTEGER NOT NULL DEFAULT 0;  -- the position at which that log stood
ALTER TABLE imports ADD COLUMN last_response INTEGER NOT NULL DEFAULT 0;
ALTER TABLE imports ADD COLUMN kept_person INTEGER REFERENCES people ON DELETE CASCADE;
ALTER TABLE imports ADD COLUMN merged_person INTEGER REFERENCES people ON DELETE CASCADE;
ALTER TABLE imports ADD COLUMN kept_item INTEGER REFERENCES items ON DELETE CASCADE;
ALTER TABLE imports ADD COLUMN merged_item INTEGER REFERENCES items ON DELETE CASCADE;

-- Append-only: an entry is undone, or restored.
CREATE TABLE import_reversals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    entry INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    time TEXT NOT NULL,
    undone INTEGER NOT NULL,
    last_decision INTEGER NOT NULL
);

-- All that an import's file held, whether the project had it already or not, and the responses that it withdrew.
-- Each is a list of ids: zlib of their differences as little-endian int64.
CREATE TABLE import_holdings (
    entry INTEGER PRIMARY KEY REFERENCES imports ON DELETE CASCADE,
    people BLOB NOT NULL,
    items BLOB NOT NULL,
    responses BLOB NOT NULL,
    withdrawn BLOB NOT NULL
);

-- The values that an import gave to a learner, an item or a response which was already in the file.
CREATE TABLE import_edits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    entry INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    people INTEGER REFERENCES people ON DELETE CASCADE,
    items INTEGER REFERENCES items ON DELETE CASCADE,
    responses INTEGER REFERENCES responses ON DELETE CASCADE,
    field TEXT NOT NULL,  -- a column, or a column and a key of its JSON, as in definition.scale
    before TEXT NOT NULL,  -- JSON
    after TEXT NOT NULL  -- JSON
);
CREATE INDEX import_edits_by_person ON import_edits (people) WHERE people IS NOT NULL;
CREATE INDEX import_edits_by_response ON import_edits (responses) WHERE responses IS NOT NULL;

-- The decisions that were made of an import's own scores.
CREATE TABLE import_scores (
    entry INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    batch TEXT NOT NULL
);

-- 0: the row came in no entry, but in an earlier format or from a test given in the browser. No undo removes it.
ALTER TABLE people ADD COLUMN logged INTEGER NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN logged INTEGER NOT NULL DEFAULT 0;
ALTER TABLE responses ADD COLUMN logged INTEGER NOT NULL DEFAULT 0;

-- These columns follow from the log, as do responses.person, responses.replaced and texts.item.
-- `present` is 0 for a row that was merged into another, or that only undone imports hold.
ALTER TABLE people ADD COLUMN present INTEGER NOT NULL DEFAULT 1;
ALTER TABLE people ADD COLUMN merged_into INTEGER;
ALTER TABLE items ADD COLUMN present INTEGER NOT NULL DEFAULT 1;
ALTER TABLE items ADD COLUMN merged_into INTEGER;
-- Where a merge has moved the row: whose it is without that merge.
ALTER TABLE responses ADD COLUMN own_person INTEGER;
ALTER TABLE texts ADD COLUMN own_item INTEGER;

-- Salted hashes of erased learners' ids, by which later imports pass over them.
CREATE TABLE erased_learners (
    salt TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (salt, hash)
) WITHOUT ROWID;
