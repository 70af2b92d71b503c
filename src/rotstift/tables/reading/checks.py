"""The content checks a proposed plan, whatever the platform. What the user has decided is not checked."""

import re
import shlex
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, count
from typing import Any, NamedTuple

from rotstift.messages import Message
from rotstift.records import parse_number
from rotstift.tables.reading import content
from rotstift.tables.reading.added_columns import is_office_header
from rotstift.tables.reading.plan import TablePlan
from rotstift.tables.reading.roles import (
    IGNORE,
    LEARNER_ROLES,
    NAMING_ROLES,
    RESPONSE_ROLES,
    TARGET_ROLES,
    header_key,
    is_private,
    is_sure,
    role_of,
)
from rotstift.tables.reading.table import Table

_SAMPLED_ROWS = 600  # from each end
_MOST_CHOICES = 4
_NEARLY_ALL = 0.8
_RECURRING = 1.5  # rows for each distinct value, from which values are taken to recur
# Below which share of resembling responses, among how many, a column is no stimulus: under that header, or another.
_AGAINST_STIMULUS, _AGAINST_SENTENCE = (0.05, 4), (0.15, 2)
_SENTENCE_WORDS, _PASSAGE_WORDS = 3, 8
_FEW_ROWS, _SOME_ROWS, _MANY_ROWS = 3, 6, 20
_RESPONSE_WORD = re.compile(r"resp|answer|antwort|transcri|transkri|typed|recall|l(ö|oe)sung|eingabe|input|produc")
_ASKS_NAME = re.compile(
    r"wiehei(ß|ss)(tdu|ensie)|(what(i?s)|wie(ist|lautet))(your|dein|ihr)(full|vollständiger)?name"
    r"|((please|bitte)?(enter|type|write|gib|gebensie)(in|bitte)?(your|deinen|ihren)(full|vollständigen)?namen?(ein|an|here)?)"
)


class Alternative(NamedTuple):
    sentence: Message
    plan: TablePlan
    option: str


@dataclass(slots=True)
class Checker:
    """Corrects the plan of some tables with the same headers, and collects the likely readings if several remain.

    `open` has the headers whose role is only a guess.
    `decided` has `people` or `items` if the user said where those come from.
    `source` is `worksheet` or `file` where several of those hold the tables.
    """

    tables: Sequence[Table]
    plan: TablePlan
    open: Collection[str]
    decided: Collection[str] = ()
    source: str = ""
    notes: list[Message] = field(default_factory=list)
    alternatives: list[Alternative] = field(default_factory=list)
    _sources: list[int] = field(default_factory=list)
    _columns: dict[str, Sequence[str]] = field(default_factory=dict)

    def run(self) -> None:
        rows = list(chain.from_iterable(table.rows for table in self.tables))
        sources = list(chain.from_iterable([at] * len(table) for at, table in enumerate(self.tables)))
        if not rows or not self.open:
            return
        if len(rows) > 2 * _SAMPLED_ROWS:
            del rows[_SAMPLED_ROWS:-_SAMPLED_ROWS], sources[_SAMPLED_ROWS:-_SAMPLED_ROWS]
        self._sources = sources
        self._columns = dict(zip(self.tables[0].headers, zip(*rows, strict=True), strict=True))
        if self.plan.items == "header":
            steps = [self._ids_of_rows, self._questions, self._long_table]
        else:
            steps = [
                self._unworded_stimulus,
                self._responses,
                self._stimulus,
                self._people,
                self._origins,
                self._item_column,
                self._item_details,
                self._scores,
                self._attempts,
            ]
        for step in steps:
            if not self.alternatives:
                step()

    def _guessed(self, *roles: str) -> list[str]:
        return [header for header in self.plan.headers(*roles) if header in self.open]

    def _key(self, *roles: str) -> list[tuple[str, ...]]:
        """Return each row's cells in the columns of these roles."""
        columns = [self._columns[header] for header in self.plan.headers(*roles)]
        return list(zip(*columns, strict=True)) if columns else [()] * len(self._sources)

    def _items(self) -> list[tuple[str, ...]]:
        return self._key(*NAMING_ROLES, "box") if self.plan.headers(*NAMING_ROLES) else self._key("trial", "box")

    def _set(self, header: str, role: str, why: Message | None = None) -> None:
        self.plan = self.plan.with_roles({header: role})
        if why:
            self.notes.append(Message("The column “{name}” {finding}", name=header, finding=why))

    def _set_if_free(self, header: str, role: str, why: Message) -> None:
        self._set(header, IGNORE if self.plan.headers(role) else role, why)

    def _offer(self, sentence: Message, roles: dict[str, str], **origins: Any) -> None:
        """Add the reading in which these columns have these roles, and no other holds responses."""
        plan = self.plan.with_roles(
            dict.fromkeys(self.plan.headers(*RESPONSE_ROLES), IGNORE) if "response" in roles.values() else {}
        )
        options = [f"--column {_argument(f'{role}={header}')}" for header, role in roles.items()]
        options += [f"--{'items-from' if part == 'items' else part} {origin}" for part, origin in origins.items()]
        self._add(Alternative(sentence, replace(plan.with_roles(roles), **origins), " ".join(options)), roles, origins)

    def _add(self, alternative: Alternative, headers: Collection[str], origins: Collection[str]) -> None:
        """Add a reading once it has passed the other checks. One that leaves a further question becomes several."""
        rest = Checker(
            self.tables, alternative.plan, set(self.open) - set(headers), {*self.decided, *origins}, self.source
        )
        rest.run()
        self.alternatives += [
            Alternative(
                Message("{first} {second}", first=alternative.sentence, second=sentence),
                plan,
                f"{alternative.option} {option}",
            )
            for sentence, plan, option in rest.alternatives
        ] or [alternative._replace(plan=rest.plan)]

    # A row per learner

    def _ids_of_rows(self) -> None:
        """An id that never varies is no id. In a vocabulary test, `name` and `student` are words to translate."""
        questions = self.plan.headers(*RESPONSE_ROLES)
        vocabulary = sum(map(str.isalpha, questions)) > len(questions) / 2
        for header in self._guessed(*LEARNER_ROLES, IGNORE):
            cells = content.sampled(self._columns[header])
            if len(cells) < _FEW_ROWS or role_of(header) not in LEARNER_ROLES:
                continue
            repetitive = len(set(cells)) <= len(cells) * 2 / 3
            if (
                vocabulary
                and header.isalpha()
                and repetitive
                and content.mostly(content.is_word, cells)
                and self._others_name(header)
            ):
                self._set(header, "response", Message("holds the same words for many people, and is read as answers."))
            elif len(set(cells)) == 1 and header in self.plan.headers("student") and not self.plan.headers("attempt"):
                self._set(header, IGNORE, Message("is the same for everyone, and so names nobody."))

    def _others_name(self, header: str) -> bool:
        """Return whether other columns, such as an address or a time, tell all rows apart."""
        others = [self._columns[other] for other in self.plan.headers(*LEARNER_ROLES, "run", "time") if other != header]
        return len(set(zip(*others, strict=True))) == len(self._sources)

    def _questions(self) -> None:
        """Names, addresses and birth dates are no answers, and neither is a text that is the same for everyone."""
        for header in self._guessed("response"):
            cells, item = self._columns[header], self.tables[0].items.get(header)
            label = item.question if item and item.question else header
            role = "name" if _ASKS_NAME.fullmatch(header_key(label)) else IGNORE if is_private(label) else ""
            # “Wie heißt du?” may also be a question of a beginners' test, whose answers are sentences.
            if role == "name" and content.mostly(lambda cell: re.match(r"(?i)(ich|mein|my|i) ", cell), cells):
                continue
            role = role or content.personal_role(cells, _SOME_ROWS if "?" in label else _FEW_ROWS)
            same = len(set(cells)) == 1 and bool(cells[0].strip())
            if len(self.plan.headers("response")) == 1:
                break
            if role:
                taken = role == "name" and self.plan.headers("first_name", "last_name")
                self._set_if_free(
                    header, IGNORE if taken else role, Message("holds personal details, and is no question.")
                )
            elif content.mostly(content.TIMESTAMP.fullmatch, cells):
                self._set_if_free(header, "time", Message("holds times, and is no question."))
            elif same and _is_passage(header, cells):
                self._set(header, IGNORE, Message("is the same for everyone, and so holds no answers."))
            elif same and len(cells) >= _MANY_ROWS:
                self._set(header, "ungraded", Message("is the same for everyone, and so holds no answers."))

    def _long_table(self) -> None:
        """Where people fill several rows and another column tells those apart, the table may have a row per answer."""
        people, slots = self._key(*LEARNER_ROLES), self._guessed(*RESPONSE_ROLES)
        if "items" in self.decided or self.plan.account or self.plan.headers("attempt", "time", "run"):
            return
        if not self.plan.headers(*LEARNER_ROLES) or len(set(people)) > len(people) / 2:
            return
        varying = [header for header in slots if not content.follows(self._columns[header], people)]
        keys = [
            header for header in varying if len(set(zip(people, self._columns[header], strict=True))) == len(people)
        ]
        if not keys:
            return
        item = min(keys, key=lambda header: len(set(self._columns[header])))
        for header in self._by_typed_text([header for header in varying if header != item])[:_MOST_CHOICES]:
            sentence = Message(
                "Each row is an answer: “{name}” holds it, and “{item}” names its item.", name=header, item=item
            )
            self._offer(sentence, {header: "response", item: "item"}, items="column")
        if self.alternatives:
            self._offer(Message("Each row is a person, and each column an item."), {}, items="header")

    # A row per response

    def _by_typed_text(self, headers: Sequence[str]) -> list[str]:
        """Return the columns that hold typed text, the one with the most first."""
        amounts = {header: content.typed_text(self._columns[header]) for header in headers}
        return sorted(filter(amounts.__getitem__, headers), key=amounts.__getitem__, reverse=True)

    def _unworded_stimulus(self) -> None:
        """A number or the name of a recording is no stimulus, though it may name the item."""
        for header in self._guessed("stimulus"):
            cells = self._columns[header]
            if content.mostly(lambda cell: content.is_code(cell) or content.MEDIA_FILE.fullmatch(cell), cells):
                self._set_if_free(header, "item", Message("holds no sentences, and so no stimuli."))
                for other in self._guessed(IGNORE):
                    if role_of(other) == "stimulus" and other != header and content.typed_text(self._columns[other]):
                        self._set(other, "stimulus")
                        break

    def _responses(self) -> None:
        """Find the column of responses where none is known, where it is the same for everyone, or another has more."""
        chosen = self.plan.headers(*RESPONSE_ROLES)
        if chosen != self._guessed(*RESPONSE_ROLES):
            return
        items, people = self._items(), self._key(*LEARNER_ROLES, "run")
        unused = [header for header in self._guessed(IGNORE) if not is_office_header(header)]
        rivals = self._by_typed_text(
            [
                header
                for header in unused
                if not (any(items) and content.follows(self._columns[header], items))
                and not (any(people) and content.follows(self._columns[header], people))
                and role_of(header) in ("", "response")
            ]
        )
        if not rivals:
            return
        texts = [cell for header in chosen for cell in self._columns[header]]
        if not chosen:
            self._find_responses(rivals)
        elif len(chosen) == 1 and any(texts) and content.follows(texts, items) and self._replace(chosen[0], rivals):
            return
        elif len(set(most := self._columns[rivals[0]])) >= _FEW_ROWS and (
            content.typed_text(most) > self._margin(chosen) * sum(map(len, set(texts)))
        ):
            self._offer_responses([*rivals[: _MOST_CHOICES - 1], chosen[0]])

    def _margin(self, chosen: Sequence[str]) -> float:
        """Return how many times more text a column needs to rival the chosen. None rivals words under a sure header."""
        worded = any(
            content.word_count(self._columns[header]) > 1 or content.mostly(content.is_word, self._columns[header])
            for header in chosen
        )
        sure = all(is_sure(header) or not role_of(header) for header in chosen)
        return float("inf") if worded and sure else 2

    def _replace(self, old: str, rivals: Sequence[str]) -> bool:
        """Take or offer another column for responses that are the same for everyone, if the evidence suffices."""
        likely = [header for header in rivals if _RESPONSE_WORD.search(header.lower())]
        if len(likely) == 1 or (len(rivals) == 1 and not is_sure(old)):
            self._set(old, IGNORE, Message("is the same for everyone, and so holds no answers."))
            self._set((likely or rivals)[0], "response", Message("is read as the answers."))
        elif likely or not is_sure(old) or len(self._sources) >= _MANY_ROWS:
            self._offer_responses([*(likely or rivals)[:_MOST_CHOICES], old])
        else:
            return False
        return True

    def _find_responses(self, rivals: Sequence[str]) -> None:
        stimuli = [self._columns[header] for header in self.plan.headers("stimulus")]
        echoing = [
            h for h in rivals if stimuli and content.resemblance(stimuli[0], self._columns[h])[0] >= content.ECHOING
        ]
        likely = [header for header in echoing or rivals if _RESPONSE_WORD.search(header.lower())]
        if len(likely) == 1:
            self._set(likely[0], "response", Message("is read as the answers."))
            return
        items = self._items()
        if len(rivals) > 1 and any(items) and len(set(items)) == len(items) and not self.plan.headers(*LEARNER_ROLES):
            plan = replace(self.plan.with_roles(dict.fromkeys(rivals, "response")), people="header")
            sentence = Message("Each row is an item, and each other column a person.")
            self._add(Alternative(sentence, plan, "--people header"), rivals, ["people"])
        self._offer_responses((likely or echoing or rivals)[:_MOST_CHOICES])

    def _offer_responses(self, headers: Sequence[str]) -> None:
        for header in headers:
            self._offer(Message("The answers are in the column “{name}”.", name=header), {header: "response"})

    def _stimulus(self) -> None:
        """A stimulus is a sentence that responses resemble. In a log, any column of such sentences is one."""
        slots = [self._columns[header] for header in self.plan.headers(*RESPONSE_ROLES)]
        if not slots:
            return

        @cache
        def likeness(header: str) -> tuple[float, int]:
            return max(content.resemblance(self._columns[header], texts) for texts in slots)

        for header in self._guessed("stimulus"):
            (share, compared), cells = likeness(header), self._columns[header]
            hardly, fewest = _AGAINST_STIMULUS if "stimul" in header.lower() else _AGAINST_SENTENCE
            if content.mostly(content.GAP.search, cells):
                self._set_if_free(header, "question", Message("holds sentences with a gap, and so no stimuli."))
            elif not is_sure(header) and role_of(header) and 0 < content.word_count(cells) < _SENTENCE_WORDS:
                naming = self.plan.headers(*NAMING_ROLES) == [header]
                why = Message("holds single words, and so no stimuli.")
                self._set_if_free(header, "reference", why)
                if naming:
                    self._name_items_like(header)
            elif share < hardly and compared >= fewest:
                self._set_if_free(
                    header, "question", Message("holds texts that no answer resembles, and so no stimuli.")
                )
        if self.plan.headers("run") and not self.plan.headers("stimulus"):
            sentences = [
                header
                for header in self._guessed(IGNORE)
                if content.word_count(self._columns[header]) >= _SENTENCE_WORDS
                and self._columns[header] not in slots
                and not content.mostly(content.GAP.search, self._columns[header])
                and role_of(header) != "response"
            ]
            if (best := max(sentences, key=likeness, default="")) and likeness(best)[0] >= content.ECHOING:
                self._set(best, "stimulus")

    def _name_items_like(self, target: str) -> None:
        """Name the items by the cue that goes with a target, or failing that by the target itself."""
        cells = self._columns[target]
        for header in self._by_typed_text(self._guessed(IGNORE)):
            if (
                len(set(self._columns[header]))
                == len(set(cells))
                == len(set(zip(cells, self._columns[header], strict=True)))
            ):
                self._set(header, "question")
                return
        self._set(target, "item")

    def _people(self) -> None:
        """An id is none if it is the same for all, or differs in every row while another column repeats."""
        items, runs = self._items(), self._key("run")
        repeating = len(set(items)) < len(items)
        for header in self._guessed("student"):
            ids = set(self._columns[header]) - {""}
            if len(ids) == 1 and repeating and not self.plan.headers("attempt"):
                others = [other for other in self._guessed(IGNORE) if role_of(other) == "student"]
                better = next((other for other in others if len(set(self._columns[other])) > 1), "")
                if better or len(set(zip(runs, items, strict=True))) > len(set(items)):
                    self._set(header, IGNORE, Message("is the same for everyone, and so names nobody."))
                if better:
                    self._set(better, "student")
                elif self.plan.headers("student") and (
                    found := self._groupings(lambda cells: self._in_step(cells, items))
                ):
                    self._offer_people([*list(found.values())[:_MOST_CHOICES], header])
            elif len(ids) == len(items) and len(set(items)) > 1 and not is_sure(header):
                if self.plan.headers(*LEARNER_ROLES[1:]) and self._in_step(self._key(*LEARNER_ROLES[1:]), items):
                    self._set(header, IGNORE)
                elif repeating and "people" not in self.decided:
                    self._find_people(items)

    def _origins(self) -> None:
        """Where no column names the people or the items, the worksheets or files may, or a column of another name."""
        if self.plan.people != "column" or "people" in self.decided:
            return
        items, runs = self._items(), self._key("run")
        people = self._key(*LEARNER_ROLES, "run")
        once_each = len(set(zip(self._sources, items, strict=True))) >= _NEARLY_ALL * len(items)
        if self.source and any(items) and once_each and not any(map(any, people)):
            self.plan = replace(self.plan, people=self.source)
            return
        if self.source and not any(items) and self._in_step(people, self._sources):
            self.plan = replace(self.plan, items=self.source)
        elif (
            not self.plan.headers(*LEARNER_ROLES) and len(set(zip(runs, items, strict=True))) < len(items) / _RECURRING
        ):
            self._find_people(items)

    def _in_step(self, people: Sequence[object], items: Sequence[object]) -> bool:
        """Return whether people recur, each with every item at most once."""
        return _RECURRING * len(set(people)) <= len(people) == len(set(zip(people, items, strict=True)))

    def _groupings(self, fits: Callable[[Sequence[str]], bool]) -> dict[tuple[int, ...], str]:
        """Return the unused columns that are filled and fit, one for each way of grouping the rows."""
        found: dict[tuple[int, ...], str] = {}
        for header in self._guessed(IGNORE):
            cells = self._columns[header]
            if all(cells) and len(set(cells)) > 1 and not is_office_header(header) and fits(cells):
                groups = dict(zip(dict.fromkeys(cells), count()))
                found.setdefault(tuple(map(groups.__getitem__, cells)), header)
        return found

    def _item_column(self) -> None:
        """Where people seem to answer one item again and again, a column that tells those rows apart names items."""
        if self.plan.headers(*NAMING_ROLES, "attempt") or self.plan.items != "column" or self.plan.people != "column":
            return
        people = self._key(*LEARNER_ROLES, "run")
        trials = list(zip(people, self._items(), strict=True))
        if not any(people) or len(set(trials)) > len(trials) / _RECURRING:
            return

        def fits(cells: Sequence[str]) -> bool:
            recurs = len(set(cells)) < len(cells) if len(set(people)) > 1 else content.mostly(content.is_worded, cells)
            return recurs and len(set(zip(trials, cells, strict=True))) == len(trials)

        found = list(self._groupings(fits).values())
        if len(found) == 1:
            self._set(found[0], "item", Message("tells each person's answers apart, and is read as the items."))
            return
        for header in found[:_MOST_CHOICES]:
            self._offer(Message("The column “{name}” names the items.", name=header), {header: "item"})

    def _find_people(self, items: Sequence[tuple[str, ...]]) -> None:
        found = self._groupings(lambda cells: self._in_step(cells, items))
        # A trial's number may be in step with the items too, but a person's rows usually stand together.
        tidy = [header for groups, header in found.items() if list(groups) == sorted(groups)] or list(found.values())
        if len(tidy) == 1:
            self._set(tidy[0], "student", Message("repeats in step with the items, and is read as the people."))
        elif tidy:
            self._offer_people(tidy[:_MOST_CHOICES])
            self._offer(Message("Each row is a person."), {}, people="row")

    def _offer_people(self, headers: Sequence[str]) -> None:
        for header in headers:
            self._offer(Message("The column “{name}” names the people.", name=header), {header: "student"})

    def _item_details(self) -> None:
        """What differs within an item is not the item's, as first languages do. A target stands in its stimulus."""
        items = self._items()
        for header in self._guessed("language"):
            cells = self._columns[header]
            if (
                not content.follows(cells, items)
                and len(set(items)) < len(items)
                and content.follows(cells, self._key(*LEARNER_ROLES))
            ):
                self._set(header, IGNORE, Message("holds the people's own languages, and not the items'."))
        for header in self._guessed("part"):
            if len(set(zip(items, self._columns[header], strict=True))) > len(set(items)):
                self._set(header, IGNORE)
        spans, stimuli = self._key("span"), self._key("stimulus")
        marked = any(
            span and text and span[0].strip() and span[0].strip().lower() in text[0].lower()
            for span, text in zip(spans, stimuli, strict=True)
        )
        for header in () if marked else self._guessed(*TARGET_ROLES):
            self._set(header, IGNORE)

    def _scores(self) -> None:
        for header in self._guessed("score"):
            cells = content.sampled(self._columns[header])
            if sum(map(content.is_word, cells)) > len(cells) / 2:
                self._set(header, IGNORE, Message("holds words, and so no scores."))

    def _attempts(self) -> None:
        """An attempt has a number and a person, and spans several items. `Versuch` may also count the trials."""
        for header in self._guessed("attempt"):
            attempts = list(zip(self._key(*LEARNER_ROLES), self._columns[header], strict=True))
            counts_trials = len(set(attempts)) == len(attempts) and len(set(self._items())) > 1
            numbers = content.mostly(lambda cell: parse_number(cell) is not None, self._columns[header])
            if counts_trials or not numbers or not self.plan.headers(*LEARNER_ROLES):
                self._set(header, IGNORE)


def _is_passage(header: str, cells: Sequence[str]) -> bool:
    """Return whether a text that all rows share is too long, or too often alike, to have been typed by each."""
    words = content.word_count(cells)
    if header_key(header) in ("text", "passage", "lesetext"):
        return len(cells) > 1 and words >= _SENTENCE_WORDS
    return len(cells) >= _FEW_ROWS and words >= _PASSAGE_WORDS


def _argument(text: str) -> str:
    """Quote an argument in the way that the shells of Windows and Unix share, where there is one."""
    if re.fullmatch(r"[\w=.:-]+", text):
        return text
    return shlex.quote(text) if re.search(r'["$`\\!]', text) else f'"{text}"'
