"""The checks of a table with a row per response."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import count

from rotstift.language.codes import code_if_known
from rotstift.language.detection import find_language
from rotstift.messages import Message
from rotstift.records import parse_number
from rotstift.tables.checks import own_columns
from rotstift.tables.checks.checker import (
    FEW_ROWS,
    MANY_ROWS,
    MOST_CHOICES,
    SENTENCE_WORDS,
    Alternative,
    Checker,
)
from rotstift.tables.reading import content
from rotstift.tables.reading.added_columns import is_office_header
from rotstift.tables.reading.items import is_kind
from rotstift.tables.reading.roles import (
    IGNORE,
    LEARNER_ROLES,
    NAMING_ROLES,
    RESPONSE_ROLES,
    TARGET_ROLES,
    is_sure,
    role_of,
)

_NEARLY_ALL = 0.8
_RECURRING = 1.5  # rows for each distinct value, from which values are taken to recur
# Below which share of resembling responses, among how many, a column is no stimulus: under that header, or another.
_AGAINST_STIMULUS, _AGAINST_SENTENCE = (0.05, 4), (0.15, 2)
_RESPONSE_WORD = re.compile(r"resp|answer|antwort|transcri|transkri|typed|recall|l(ö|oe)sung|eingabe|input|produc")


def _unworded_stimulus(check: Checker) -> None:
    """A number or the name of a recording is no stimulus, though it may name the item."""
    for header in check.guessed("stimulus"):
        cells = check.columns[header]
        if content.mostly(lambda cell: content.is_code(cell) or content.MEDIA_FILE.fullmatch(cell), cells):
            check.assign_if_free(header, "item", Message("holds no sentences, and so no stimuli."))
            for other in check.guessed(IGNORE):
                if role_of(other) == "stimulus" and other != header and content.typed_text(check.columns[other]):
                    check.assign(other, "stimulus")
                    break


def _responses(check: Checker) -> None:
    """Find the column of responses where none is known, where it is the same for everyone, or another has more."""
    chosen = check.plan.headers(*RESPONSE_ROLES)
    if chosen != check.guessed(*RESPONSE_ROLES):
        return
    items, people = check.items(), check.key(*LEARNER_ROLES, "run")
    unused = [header for header in check.guessed(IGNORE) if not is_office_header(header)]
    rivals = check.by_typed_text(
        [
            header
            for header in unused
            if not (any(items) and content.follows(check.columns[header], items))
            and not (any(people) and content.follows(check.columns[header], people))
            and role_of(header) in ("", "response")
        ]
    )
    if not chosen:
        _find_responses(check, rivals or check.by_typed_text([h for h in unused if role_of(h) in ("", "response")]))
    if not (chosen and rivals):
        return
    texts = [cell for header in chosen for cell in check.columns[header]]
    if len(chosen) == 1 and any(texts) and content.follows(texts, items) and _replace(check, chosen[0], rivals):
        return
    if len(set(most := check.columns[rivals[0]])) >= FEW_ROWS and (
        content.typed_text(most) > _margin(check, chosen) * sum(map(len, set(texts)))
    ):
        _offer_responses(check, [*rivals[: MOST_CHOICES - 1], chosen[0]])


def _margin(check: Checker, chosen: Sequence[str]) -> float:
    """Return how many times more text a column needs to rival the chosen. None rivals words under a sure header."""
    worded = any(
        content.word_count(check.columns[header]) > 1 or content.mostly(content.is_word, check.columns[header])
        for header in chosen
    )
    sure = all(is_sure(header) or not role_of(header) for header in chosen)
    return float("inf") if worded and sure else 2


def _replace(check: Checker, old: str, rivals: Sequence[str]) -> bool:
    """Take or offer another column for responses that are the same for everyone, if the evidence suffices."""
    likely = [header for header in rivals if _RESPONSE_WORD.search(header.lower())]
    if len(likely) == 1 or (len(rivals) == 1 and not is_sure(old)):
        check.assign(old, IGNORE, Message("is the same for everyone, and so holds no answers."))
        check.assign((likely or rivals)[0], "response", Message("is read as the answers."))
    elif likely or not is_sure(old) or len(check.sources) >= MANY_ROWS:
        _offer_responses(check, [*(likely or rivals)[:MOST_CHOICES], old])
    else:
        return False
    return True


def _find_responses(check: Checker, rivals: Sequence[str]) -> None:
    stimuli = [check.columns[header] for header in check.plan.headers("stimulus")]
    echoing = [h for h in rivals if stimuli and content.resemblance(stimuli[0], check.columns[h])[0] >= content.ECHOING]
    likely = [header for header in echoing or rivals if _RESPONSE_WORD.search(header.lower())]
    if len(likely) == 1:
        check.assign(likely[0], "response", Message("is read as the answers."))
        return
    items = check.items()
    if len(rivals) > 1 and any(items) and len(set(items)) == len(items) and not check.plan.headers(*LEARNER_ROLES):
        plan = replace(check.plan.with_roles(dict.fromkeys(rivals, "response")), people="header")
        sentence = Message("Each row is an item, and each other column a person.")
        check.add(Alternative(sentence, plan, "--people header"), rivals, ["people"])
    _offer_responses(check, (likely or echoing or rivals)[:MOST_CHOICES])


def _offer_responses(check: Checker, headers: Sequence[str]) -> None:
    for header in headers:
        check.offer(Message("The answers are in the column “{name}”.", name=header), {header: "response"})


def _stimulus(check: Checker) -> None:
    """A stimulus is a sentence that responses resemble. In a log, any column of such sentences is one."""
    slots = [check.columns[header] for header in check.plan.headers(*RESPONSE_ROLES)]
    if not slots:
        return

    @cache
    def likeness(header: str) -> tuple[float, int]:
        return max(content.resemblance(check.columns[header], texts) for texts in slots)

    for header in check.guessed("stimulus"):
        (share, compared), cells = likeness(header), check.columns[header]
        hardly, fewest = _AGAINST_STIMULUS if "stimul" in header.lower() else _AGAINST_SENTENCE
        if content.mostly(content.GAP.search, cells):
            check.assign_if_free(header, "question", Message("holds sentences with a gap, and so no stimuli."))
        elif not is_sure(header) and role_of(header) and 0 < content.word_count(cells) < SENTENCE_WORDS:
            naming = check.plan.headers(*NAMING_ROLES) == [header]
            why = Message("holds single words, and so no stimuli.")
            check.assign_if_free(header, "reference", why)
            if naming:
                _name_items_like(check, header)
        elif share < hardly and compared >= fewest:
            check.assign_if_free(
                header, "question", Message("holds texts that no answer resembles, and so no stimuli.")
            )
    if check.plan.headers("run") and not check.plan.headers("stimulus"):
        sentences = [
            header
            for header in check.guessed(IGNORE)
            if content.word_count(check.columns[header]) >= SENTENCE_WORDS
            and check.columns[header] not in slots
            and not content.mostly(content.GAP.search, check.columns[header])
            and role_of(header) != "response"
        ]
        if (best := max(sentences, key=likeness, default="")) and likeness(best)[0] >= content.ECHOING:
            check.assign(best, "stimulus")


def _name_items_like(check: Checker, target: str) -> None:
    """Name the items by the cue that goes with a target, or failing that by the target itcheck."""
    cells = check.columns[target]
    for header in check.by_typed_text(check.guessed(IGNORE)):
        if (
            len(set(check.columns[header]))
            == len(set(cells))
            == len(set(zip(cells, check.columns[header], strict=True)))
        ):
            check.assign(header, "question")
            return
    check.assign(target, "item")


def _people(check: Checker) -> None:
    """An id is none if it is the same for all, or differs in every row while another column repeats."""
    items, runs = check.items(), check.key("run")
    repeating = len(set(items)) < len(items)
    for header in check.guessed("student"):
        ids = set(check.columns[header]) - {""}
        if len(ids) == 1 and repeating and not check.plan.headers("attempt"):
            others = [other for other in check.guessed(IGNORE) if role_of(other) == "student"]
            better = next((other for other in others if len(set(check.columns[other])) > 1), "")
            if better or len(set(zip(runs, items, strict=True))) > len(set(items)):
                check.assign(header, IGNORE, Message("is the same for everyone, and so names nobody."))
            if better:
                check.assign(better, "student")
            elif check.plan.headers("student") and (found := _groupings(check, lambda cells: _in_step(cells, items))):
                _offer_people(check, [*list(found.values())[:MOST_CHOICES], header])
        elif len(ids) == len(items) and len(set(items)) > 1 and not is_sure(header):
            if check.plan.headers(*LEARNER_ROLES[1:]) and _in_step(check.key(*LEARNER_ROLES[1:]), items):
                check.assign(header, IGNORE)
            elif repeating and "people" not in check.decided:
                _find_people(check, items)


def _origins(check: Checker) -> None:
    """Where no column names the people or the items, the worksheets or files may, or a column of another name."""
    if check.plan.people != "column" or "people" in check.decided:
        return
    items, runs = check.items(), check.key("run")
    people = check.key(*LEARNER_ROLES, "run")
    once_each = len(set(zip(check.sources, items, strict=True))) >= _NEARLY_ALL * len(items)
    if check.source and any(items) and once_each and not any(map(any, people)):
        check.plan = replace(check.plan, people=check.source)
        return
    if check.source and not any(items) and _in_step(people, check.sources):
        check.plan = replace(check.plan, items=check.source)
    elif not check.plan.headers(*LEARNER_ROLES) and len(set(zip(runs, items, strict=True))) < len(items) / _RECURRING:
        _find_people(check, items)


def _in_step(people: Sequence[object], items: Sequence[object]) -> bool:
    """Return whether people recur, each with every item at most once."""
    return _RECURRING * len(set(people)) <= len(people) == len(set(zip(people, items, strict=True)))


def _groupings(check: Checker, fits: Callable[[Sequence[str]], bool]) -> dict[tuple[int, ...], str]:
    """Return the unused columns that are filled and fit, one for each way of grouping the rows."""
    found: dict[tuple[int, ...], str] = {}
    for header in check.guessed(IGNORE):
        cells = check.columns[header]
        if all(cells) and len(set(cells)) > 1 and not is_office_header(header) and fits(cells):
            groups = dict(zip(dict.fromkeys(cells), count()))
            found.setdefault(tuple(map(groups.__getitem__, cells)), header)
    return found


def _item_column(check: Checker) -> None:
    """Where people seem to answer one item again and again, a column that tells those rows apart names items."""
    if check.plan.headers(*NAMING_ROLES, "attempt") or check.plan.items != "column" or check.plan.people != "column":
        return
    people = check.key(*LEARNER_ROLES, "run")
    trials = list(zip(people, check.items(), strict=True))
    if not any(people) or len(set(trials)) > len(trials) / _RECURRING:
        return

    def fits(cells: Sequence[str]) -> bool:
        recurs = len(set(cells)) < len(cells) if len(set(people)) > 1 else content.mostly(content.is_worded, cells)
        return recurs and len(set(zip(trials, cells, strict=True))) == len(trials)

    found = list(_groupings(check, fits).values())
    if len(found) == 1:
        check.assign(found[0], "item", Message("tells each person's answers apart, and is read as the items."))
        return
    for header in found[:MOST_CHOICES]:
        check.offer(Message("The column “{name}” names the items.", name=header), {header: "item"})


def _find_people(check: Checker, items: Sequence[tuple[str, ...]]) -> None:
    found = _groupings(check, lambda cells: _in_step(cells, items))
    # A trial's number may be in step with the items too, but a person's rows usually stand together.
    tidy = [header for groups, header in found.items() if list(groups) == sorted(groups)] or list(found.values())
    if len(tidy) == 1:
        check.assign(tidy[0], "student", Message("repeats in step with the items, and is read as the people."))
    elif tidy:
        _offer_people(check, tidy[:MOST_CHOICES])
        check.offer(Message("Each row is a person."), {}, people="row")


def _offer_people(check: Checker, headers: Sequence[str]) -> None:
    for header in headers:
        check.offer(Message("The column “{name}” names the people.", name=header), {header: "student"})


def _item_details(check: Checker) -> None:
    """What differs within an item is not the item's, as first languages do. A target stands in its stimulus."""
    items = check.items()
    for header in check.guessed("language"):
        cells = check.columns[header]
        varies = not content.follows(cells, items) and len(set(items)) < len(items)
        if (varies and content.follows(cells, check.key(*LEARNER_ROLES))) or _is_foreign(check, cells):
            check.assign(header, "own_person", Message("holds the people's own languages, and not the items'."))
    for header in check.guessed("kind"):
        if not all(map(is_kind, set(check.columns[header]) - {""})):
            check.assign(header, IGNORE)
    for header in check.guessed("maximum"):
        numbers = all(parse_number(cell) is not None for cell in set(check.columns[header]) - {""})
        if not numbers or len(set(zip(items, check.columns[header], strict=True))) > len(set(items)):
            check.assign(header, IGNORE)
    for header in check.guessed("part"):
        if len(set(zip(items, check.columns[header], strict=True))) > len(set(items)):
            check.assign(header, IGNORE)
    spans, stimuli = check.key("span"), check.key("stimulus")
    marked = any(
        span and text and span[0].strip() and span[0].strip().lower() in text[0].lower()
        for span, text in zip(spans, stimuli, strict=True)
    )
    for header in () if marked else check.guessed(*TARGET_ROLES):
        check.assign(header, IGNORE)


def _is_foreign(check: Checker, languages: Sequence[str]) -> bool:
    """Return whether all rows name one language in words, and the texts are clearly in another."""
    named, *others = set(languages)
    code = code_if_known(named)
    if others or not code or named.lower().startswith(f"{code}-") or named.lower() == code:
        return False
    headers = check.plan.headers("stimulus") or check.plan.headers(*RESPONSE_ROLES, "reference")
    found = find_language({text for header in headers for text in content.sampled(check.columns[header])})
    return found not in (None, code)


def _scores(check: Checker) -> None:
    for header in check.guessed("score"):
        cells = content.sampled(check.columns[header])
        if sum(map(content.is_word, cells)) > len(cells) / 2:
            check.assign(header, IGNORE, Message("holds words, and so no scores."))


def _attempts(check: Checker) -> None:
    """An attempt has a number and a person, and spans several items. `Versuch` may also count the trials."""
    for header in check.guessed("attempt"):
        attempts = list(zip(check.key(*LEARNER_ROLES), check.columns[header], strict=True))
        counts_trials = len(set(attempts)) == len(attempts) and len(set(check.items())) > 1
        numbers = content.mostly(lambda cell: parse_number(cell) is not None, check.columns[header])
        if counts_trials or not numbers or not check.plan.headers(*LEARNER_ROLES):
            check.assign(header, IGNORE)


STEPS = (
    own_columns.occasion,
    _unworded_stimulus,
    _responses,
    _stimulus,
    _people,
    _origins,
    _item_column,
    _item_details,
    _scores,
    _attempts,
    own_columns.own_columns,
)
