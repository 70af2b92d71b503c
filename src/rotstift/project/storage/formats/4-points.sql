-- The platform's mark.
ALTER TABLE responses ADD COLUMN points REAL;
