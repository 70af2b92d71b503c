"""From a sitting to the project's learners, items and responses."""
