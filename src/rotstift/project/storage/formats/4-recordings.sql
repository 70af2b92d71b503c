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
