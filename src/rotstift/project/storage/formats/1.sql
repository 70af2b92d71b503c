-- Ids are never reused, because audits and packages refer to rows that an erasure may have deleted.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
);

CREATE TABLE raters (
    id TEXT PRIMARY KEY,  -- random, so that it means the same in a package
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    link_hash TEXT UNIQUE  -- NULL: no link, or a revoked one
);

CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    details TEXT NOT NULL  -- JSON
);

CREATE TABLE items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    definition TEXT NOT NULL,  -- JSON
    imported TEXT NOT NULL,  -- JSON: as the files gave it, which tells a later file's news from the user's edits
    assignee TEXT REFERENCES raters
);

-- Each different thing typed for an item, exactly as typed. Which texts count as one answer is derived.
CREATE TABLE texts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    text TEXT NOT NULL,
    rate_twice INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX texts_by_item ON texts (item);
CREATE INDEX texts_rated_twice ON texts (id) WHERE rate_twice;

CREATE TABLE responses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    text INTEGER NOT NULL REFERENCES texts ON DELETE CASCADE,
    repeat INTEGER NOT NULL,  -- 0, or how often this person had answered this item before
    gold REAL,
    replaced INTEGER NOT NULL DEFAULT 0  -- by a later import; the row stays for the appeal record
);
CREATE INDEX responses_by_person ON responses (person);
CREATE INDEX responses_by_text ON responses (text);

-- Append-only, but for erasing a learner. Every other grade is derived from this log.
CREATE TABLE decisions (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,  -- random, so that merging twice doubles nothing
    batch TEXT NOT NULL,  -- what one key press decided, and one undo takes back
    act TEXT NOT NULL,
    rater TEXT NOT NULL REFERENCES raters,
    time TEXT NOT NULL,
    text INTEGER NOT NULL REFERENCES texts ON DELETE CASCADE,
    response INTEGER REFERENCES responses ON DELETE CASCADE,  -- set where it holds for one response only
    grade REAL,
    comment TEXT NOT NULL,
    terms TEXT NOT NULL,  -- the scale or rubric in force
    suggested REAL,  -- the machine's grade at that moment
    audit INTEGER
);
CREATE INDEX decisions_by_text ON decisions (text);
CREATE INDEX decisions_by_batch ON decisions (batch);
CREATE INDEX decisions_by_rater ON decisions (rater);
CREATE INDEX decisions_by_response ON decisions (response) WHERE response IS NOT NULL;

CREATE TABLE imports (
    id INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL,  -- a hash of all its responses
    reading TEXT NOT NULL  -- JSON: the options that it was read by
);

-- Hashes of the files that were imported, by which an export knows not to replace one.
CREATE TABLE inputs (digest TEXT PRIMARY KEY);

CREATE TABLE audits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time TEXT NOT NULL,
    design TEXT NOT NULL,  -- JSON: scope, plan, sample and the grades under audit
    outcome TEXT  -- JSON; NULL while it runs
);

CREATE TABLE snapshots (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time TEXT NOT NULL,
    layout TEXT NOT NULL,
    moved INTEGER NOT NULL  -- grades that differed from the snapshot before
);

-- Kept beside the grades, since weights and cuts may change later.
CREATE TABLE sent_totals (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    snapshot INTEGER NOT NULL REFERENCES snapshots,
    points REAL,  -- NULL: incomplete
    level TEXT NOT NULL,
    PRIMARY KEY (person, snapshot)
) WITHOUT ROWID;

CREATE TABLE sent_grades (
    response INTEGER NOT NULL REFERENCES responses ON DELETE CASCADE,
    snapshot INTEGER NOT NULL REFERENCES snapshots,
    grade REAL,
    source TEXT NOT NULL,
    rater TEXT NOT NULL,
    PRIMARY KEY (response, snapshot)
) WITHOUT ROWID;

-- The two caches can be emptied at any time.
CREATE TABLE vectors (
    item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    model TEXT NOT NULL,
    text TEXT NOT NULL,
    vector BLOB NOT NULL  -- little-endian float16
);
CREATE INDEX vectors_by_item ON vectors (item);

CREATE TABLE scores (
    text INTEGER PRIMARY KEY REFERENCES texts ON DELETE CASCADE,
    signature TEXT NOT NULL,
    score TEXT NOT NULL  -- JSON
);
