-- What the item's marking guide said of this grade when it was given.
ALTER TABLE decisions ADD COLUMN guide TEXT NOT NULL DEFAULT '';

-- The question bank: copies of what earlier sittings decided. Nothing in it refers to a learner.
CREATE TABLE earlier_sittings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    origin TEXT NOT NULL,
    title TEXT NOT NULL,
    time TEXT NOT NULL,  -- of its last decision
    rubric_text TEXT NOT NULL,
    cuts TEXT,  -- JSON: its levels, cuts and parts, and the range of its totals
    gave_cuts INTEGER NOT NULL DEFAULT 0,
    via INTEGER REFERENCES earlier_sittings ON DELETE CASCADE  -- the sitting in whose own bank it was
);

CREATE TABLE earlier_items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sitting INTEGER NOT NULL REFERENCES earlier_sittings ON DELETE CASCADE,
    definition TEXT NOT NULL,  -- JSON
    imported TEXT NOT NULL,  -- JSON: as its files gave it
    item INTEGER REFERENCES items ON DELETE SET NULL,
    evidence TEXT NOT NULL DEFAULT ''  -- why it is that item; “unclear” if it only resembles it
);

-- One row for each spelling that a person graded.
CREATE TABLE precedents (
    id INTEGER PRIMARY KEY,
    earlier_item INTEGER NOT NULL REFERENCES earlier_items ON DELETE CASCADE,
    text TEXT NOT NULL,
    grade REAL NOT NULL,
    comment TEXT NOT NULL,
    guide TEXT NOT NULL,
    time TEXT NOT NULL,
    sitting TEXT NOT NULL,  -- the title of the one in which it was made, however often it has been handed on
    rater TEXT NOT NULL
);
CREATE INDEX precedents_by_item ON precedents (earlier_item);

-- An item's definition before and after earlier sittings filled it in, so that this can be taken back.
CREATE TABLE filled_definitions (
    item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    own TEXT NOT NULL,
    filled TEXT NOT NULL
);

-- How the imitation test is given, if this project gives one. Its sentences are items.
CREATE TABLE imitation_test (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    design TEXT NOT NULL  -- JSON
);

-- A learner's admission to that test. It goes with the learner, and so into no copy.
CREATE TABLE codes (
    person INTEGER PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    code TEXT NOT NULL UNIQUE,
    session TEXT UNIQUE,  -- a hash of the secret of the browser that entered the code last
    extra_percent INTEGER NOT NULL DEFAULT 0,
    seen REAL  -- when they last entered, fetched or answered, in seconds since 1970
);

-- Each sentence that was sent to a learner. Their answer is here first, and becomes a response a moment later.
CREATE TABLE trials (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES codes ON DELETE CASCADE,
    sentence TEXT NOT NULL,  -- an item's id, or the number of a practice sentence
    practice INTEGER NOT NULL,
    request TEXT NOT NULL,  -- random, from the browser: asking again after a lost reply gives the same sentence
    planned TEXT NOT NULL,  -- JSON: its position and times
    reserved INTEGER NOT NULL DEFAULT 0,  -- with the answer before it, and not known to have been sent
    text TEXT,  -- NULL: no answer came
    measured TEXT,  -- JSON
    waiting INTEGER NOT NULL DEFAULT 0,  -- to become a response
    withdrawn INTEGER NOT NULL DEFAULT 0,  -- by reopening the code
    response INTEGER REFERENCES responses ON DELETE SET NULL ON UPDATE CASCADE
);
CREATE INDEX trials_by_person ON trials (person);
CREATE INDEX trials_by_response ON trials (response);
CREATE INDEX trials_reserved ON trials (person) WHERE reserved;
CREATE INDEX trials_waiting ON trials (id) WHERE waiting;

-- How a response came about. It holds no time of day, which would tell who is behind a pseudonym.
CREATE TABLE timings (
    response INTEGER PRIMARY KEY REFERENCES responses ON DELETE CASCADE ON UPDATE CASCADE,
    timing TEXT NOT NULL  -- JSON
);

-- The teacher's recording of a sentence in an oral test. It goes by the wording, so an edited sentence has none.
CREATE TABLE stimulus_recordings (
    sentence TEXT PRIMARY KEY,
    digest TEXT NOT NULL,  -- of a WAV file in `audio`
    milliseconds INTEGER NOT NULL
);

-- A recording that is no response yet goes with its learner too.
CREATE TRIGGER waiting_recording_erased AFTER DELETE ON trials WHEN old.waiting AND old.text LIKE '[recording %' BEGIN
    DELETE FROM texts WHERE text = old.text AND id NOT IN (SELECT text FROM responses);
END;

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

-- The cells in the user's own columns, as JSON by their headers. With an occasion, a learner has a row for each.
ALTER TABLE people ADD COLUMN own TEXT NOT NULL DEFAULT '{}';
ALTER TABLE people ADD COLUMN occasion TEXT NOT NULL DEFAULT '';
ALTER TABLE responses ADD COLUMN own TEXT NOT NULL DEFAULT '{}';

-- Until now, the file for Moodle held no levels.
UPDATE sent_totals SET level = '', provisional = 0 WHERE snapshot IN (SELECT id FROM snapshots WHERE layout = 'moodle');

-- The platform's mark.
ALTER TABLE responses ADD COLUMN points REAL;

-- Sound files as they came, in pieces, so that none has to be in memory whole. What no recording names is swept away.
CREATE TABLE audio (
    digest TEXT NOT NULL,
    position INTEGER NOT NULL,  -- of the piece's first byte in its file
    piece BLOB NOT NULL,
    PRIMARY KEY (digest, position)
);

-- A spoken response. Its row in `texts` holds only a label, by which imports tell it from others.
CREATE TABLE recordings (
    text INTEGER PRIMARY KEY REFERENCES texts ON DELETE CASCADE,
    name TEXT NOT NULL,  -- of its file, which may name the learner
    clip TEXT,  -- the digest of the audio that is this response and nothing else
    whole TEXT,  -- that of a longer one, from which the clip is cut
    cut_start REAL,  -- in seconds
    cut_end REAL,
    cut_chance REAL NOT NULL DEFAULT 1,  -- that this is the right place
    cut_by TEXT REFERENCES raters,  -- NULL: the machine or a file
    cut_time TEXT NOT NULL DEFAULT '',
    speech_since TEXT NOT NULL DEFAULT '',  -- corrections from before this time were of other speech
    given TEXT,  -- a person's transcript from the imported file
    transcript TEXT,  -- the machine's
    heard TEXT,  -- JSON: its doubts, or the problem that it met
    model TEXT NOT NULL DEFAULT '',  -- empty while it waits to be heard, or heard again
    fault TEXT NOT NULL DEFAULT ''  -- why it cannot be heard
);
CREATE INDEX recordings_by_whole ON recordings (whole) WHERE whole IS NOT NULL;

-- Set in the correction of a transcript, and in its undo.
ALTER TABLE decisions ADD COLUMN transcript TEXT;
CREATE INDEX decisions_with_transcript ON decisions (text) WHERE transcript IS NOT NULL;

-- For a recording: a hash of the transcript and the doubts that the score follows from.
ALTER TABLE scores ADD COLUMN hearing TEXT;
