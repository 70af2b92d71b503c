-- The cells in the user's own columns, as JSON by their headers. With an occasion, a learner has a row for each.
ALTER TABLE people ADD COLUMN own TEXT NOT NULL DEFAULT '{}';
ALTER TABLE people ADD COLUMN occasion TEXT NOT NULL DEFAULT '';
ALTER TABLE responses ADD COLUMN own TEXT NOT NULL DEFAULT '{}';

-- Until now, the file for Moodle held no levels.
UPDATE sent_totals SET level = '', provisional = 0 WHERE snapshot IN (SELECT id FROM snapshots WHERE layout = 'moodle');
