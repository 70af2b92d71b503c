"""From worksheets to the learners, items and responses of a sitting."""
