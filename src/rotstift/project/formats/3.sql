-- The ids of the other spellings that were on the screen with the decision's text, divided by spaces.
-- NULL: made in an earlier format, whose page showed one spelling for all.
ALTER TABLE decisions ADD COLUMN spellings TEXT;

-- Append-only: the owner lets an unfinished item's inferred grades count, or takes that back.
CREATE TABLE acceptances (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    rater TEXT NOT NULL REFERENCES raters,
    time TEXT NOT NULL,
    accepted INTEGER NOT NULL,
    terms TEXT NOT NULL,  -- the scale in force
    last_text INTEGER NOT NULL  -- answers that came later were not accepted
);

-- Every rubric that the project has had. A decision names one by a hash of its text and the stimulus.
CREATE TABLE rubrics (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    text TEXT NOT NULL UNIQUE
);

-- Empty for a score from an earlier format, which did not record it.
ALTER TABLE scores ADD COLUMN version TEXT NOT NULL DEFAULT '';

-- An item's estimate from before an erasure. It is no cache: the answers that it followed from are gone.
CREATE TABLE kept_estimates (
    item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    signature TEXT NOT NULL,  -- a hash of the answers, settings and decisions under which it holds
    estimate BLOB NOT NULL  -- safetensors
);

-- Pairs of similar answers whose different grades a rater has said are meant.
CREATE TABLE intended_differences (
    first INTEGER NOT NULL REFERENCES texts ON DELETE CASCADE,
    second INTEGER NOT NULL REFERENCES texts ON DELETE CASCADE,
    PRIMARY KEY (first, second)
) WITHOUT ROWID;

-- A removed rater's row stays, since their decisions name it.
ALTER TABLE raters ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;

ALTER TABLE sent_totals ADD COLUMN provisional INTEGER NOT NULL DEFAULT 0;
