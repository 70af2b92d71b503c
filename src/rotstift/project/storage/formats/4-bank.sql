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
