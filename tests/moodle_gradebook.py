"""A model of Moodle 4.3's gradebook and its CSV import, and a teacher who does just what the printed steps say."""

import csv
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser


class ImportFailed(Exception):
    pass


@dataclass
class GradeItem:
    type: str = "Value"
    least: float = 0
    most: float = 100
    scale: tuple = ()
    weight: float = 1
    grades: dict = field(default_factory=dict)
    feedback: dict = field(default_factory=dict)
    overridden: bool = False


class Moodle:
    """A course with a quiz out of 20, in which every user has 18."""

    def __init__(self, *emails):
        self.users, self.scales = emails, {}
        self.items = {"Quiz": GradeItem(most=20, grades=dict.fromkeys(emails, 18))}
        self.cut, self.erased = [], []

    def course_total(self, user):
        counting = [item for item in self.items.values() if item.weight and item.type != "Text"]
        return sum(item.grades.get(user, 0) for item in counting) / sum(item.most for item in counting)

    def upload(self, path, user_column, mapping):
        """Store all or nothing. `mapping` has an item's name and "grade" or "feedback", by the column's header."""
        with path.open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        if any(row[user_column] not in self.users for row in rows):
            raise ImportFailed("unknown user")
        cells = [
            (row[user_column], self.items[name], what, row[header])
            for row in rows
            for header, (name, what) in mapping.items()
        ]
        values = [self._value(item, cell) if what == "grade" else cell for _, item, what, cell in cells]
        for (user, item, what, _), value in zip(cells, values, strict=True):
            item.overridden = item is self.items["Quiz"]
            if what == "feedback":
                item.feedback[user] = rendered(value)
                if not any(other is item and sort == "grade" for _, other, sort, _ in cells) and item.grades:
                    self.erased.append(item.grades.pop(user))
            elif value is None:
                self.erased.append(item.grades.pop(user, None))
            else:
                item.grades[user] = value if item.scale else min(max(value, item.least), item.most)
                if item.grades[user] != value:
                    self.cut.append(value)

    @staticmethod
    def _value(item, cell):
        if cell in ("", "-"):
            return None
        if item.scale:
            if cell not in item.scale:
                raise ImportFailed("not in the scale")
            return cell
        if not re.fullmatch(r"-?\d+(\.\d+)?", cell) or float(cell) > 100:
            raise ImportFailed("invalid grade")
        return round(float(cell), 5)

    def follow(self, steps, path):
        """Do what the English steps say, and upload the file."""
        user_column, mapping, added = None, {}, []
        for line in (str(text) for step in steps for text in (step.text, *step.entries)):
            if found := re.fullmatch("Name: “(.*)”. Scale: (.*)", line):
                self.scales[found[1]] = tuple(grade.strip() for grade in found[2].split(","))
            elif found := re.match(r"“(.*)”: grade type (\w+)(.*)", line):
                added.append(item := self.items.setdefault(found[1], GradeItem(found[2])))
                if ends := re.match(r", maximum grade (\S+), minimum grade (\S+)\.( |$)", found[3]):
                    item.most, item.least = float(ends[1]), float(ends[2])
                if scale := re.fullmatch(r", scale “(.*)”\.", found[3]):
                    item.scale = self.scales[scale[1]]
            elif "set the weight of each new item to 0" in line:
                for item in added:
                    item.weight = 0
            elif found := re.search("map from “(.*)” to “Email address”", line):
                user_column = found[1]
            elif found := re.fullmatch("“(.*)” → (Feedback for )?“(.*)”", line):
                mapping[found[1]] = found[3], "feedback" if found[2] else "grade"
        self.upload(path, user_column, mapping)


def rendered(html):
    """Return the text that a browser shows. Every tag but a line break vanishes."""
    shown, parser = [], HTMLParser()
    parser.handle_data = shown.append
    parser.handle_starttag = lambda tag, _: shown.append("\n" if tag == "br" else "")
    parser.feed(html)
    parser.close()
    return "".join(shown)
