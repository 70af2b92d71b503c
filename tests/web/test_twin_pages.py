"""What a rater sees of twins, from the first screen of an item to its last."""

import re

from sittings import answer

RIGHT = [f"{start} in Köln" for start in ("sie wohnt jetzt", "die Frau lebt", "ich glaube wohl", "Mara ist nun")]
TWIN = "bei Köln"
ASKED = re.compile(r'id="decide".*?name="answer" value="(\d+)"', re.DOTALL)


def test_a_twin_is_asked_on_its_own_and_the_last_few_answers_are_shown(start, owner):
    project = start(*["in Köln"] * 20, *RIGHT, *(f"{text} mit ihrem Mann" for text in RIGHT), TWIN)
    twin, asked = answer(project, TWIN), []
    while shown := ASKED.search((page := owner.get("/grade?item=1")).text):
        asked.append(project.answer(int(shown[1])))
        assert f'name="follower" value="{twin.id}"' not in page.text
        owner.post("/decide", data={"answer": shown[1], "grade": int(asked[-1] != twin), "item": 1})
    assert twin in asked[:3]
    unseen = {found.id for found in project.sheet("place").answers if found not in asked}
    listed = page.text.partition("Nobody has seen these answers")[2]
    assert {int(number) for number in re.findall(r'href="/grade\?answer=(\d+)', listed)} == unseen != set()
