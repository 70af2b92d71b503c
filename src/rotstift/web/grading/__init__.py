"""The parts of the grading page, whose routes are in `pages.grading`."""
