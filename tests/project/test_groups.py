"""Correcting a group that one key press graded."""

from sittings import grades, sitting

from rotstift.project import Act


def test_settling_a_group_overrules_what_others_confirmed_at_a_glance_and_nothing_else(create):
    project = create(sitting(*((text, "place", text) for text in ["Bonn", "in Bonn", "bei Bonn"])))
    rater, (first, member, single) = project.raters.add("B"), project.sheet("place").answers
    project.decide(single, 1, rater=rater)
    project.decide(first, 1, rater=rater, group=[member])
    project.decide(first, 0, act=Act.SETTLE, group=[member, single])
    found = {place[0]: (grade.value, grade.disputed) for place, grade in grades(project).items()}
    assert found == {first.text: (0, False), member.text: (0, False), single.text: (1, True)}
    project.undo()
    assert {grade.value for grade in grades(project).values()} == {1}
