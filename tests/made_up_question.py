"""A made-up short-answer question, and a rater who grades it."""

from itertools import product

import numpy as np

STARTS = ["", "sie wohnt", "sie lebt", "ich glaube", "die Frau wohnt", "jetzt", "sie ist", "wohl", "sie wohnt jetzt"]
PLACES = {"in Köln": 1, "mitten in Köln": 1, "in Hamburg": 0, "auf dem Land": 0, "bei den Eltern": 0}
ENDS = ["", "seit Mai", "mit Peter", "allein", "denke ich"]
ANSWERS = [" ".join(parts).strip() for parts in product(STARTS, PLACES, ENDS)]
GRADES = np.array([PLACES[place] for _, place, _ in product(STARTS, PLACES, ENDS)])


def grade_until_done(grader, grades, target=0.95):
    asked = []
    while not grader.done(target):
        asked.append(grader.next())
        grader.record(asked[-1], grades[asked[-1]])
    return asked


def accuracy(grader, grades):
    return np.mean(np.array(grader.grades()) == grades)
