-- A third cache: what the method made of a short-answer item, so that only grading needs the method itself.
CREATE TABLE estimates (
    item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    signature TEXT NOT NULL,  -- a hash of the answers, settings and decisions that it follows from
    estimate BLOB NOT NULL  -- safetensors
);
