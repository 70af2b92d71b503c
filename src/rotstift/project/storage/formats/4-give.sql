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
