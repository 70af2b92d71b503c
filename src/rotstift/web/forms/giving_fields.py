"""The form on which a test is prepared."""

from dataclasses import replace

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project import fingerprint
from rotstift.project.giving.design import Duration, Ending, ImitationTest, ListedSentence
from rotstift.project.giving.sentences import as_lines, parse_sentences, read_sentences
from rotstift.web.routing.visit import Visit
from rotstift.web.state.uploads import Upload

DURATIONS = {"display": Message("Display"), "pause": Message("Pause"), "answer": Message("Answer")}
ENDINGS = {
    Ending.NOTHING: Message("Nothing"),
    Ending.TOTAL: Message("Their total"),
    Ending.SENTENCES: Message("Each sentence with its deviations"),
}


def as_shown(test: ImitationTest) -> str:
    """Return a hash of the test, by which an old tab is kept from overwriting what was saved since."""
    return fingerprint(repr(test))


def posted_sentences(visit: Visit) -> tuple[ListedSentence, ...]:
    """Return the sentences of the dropped file, or else those that were typed."""
    if files := visit.files("file"):
        with Upload(files[:1]) as upload:
            return read_sentences(upload.paths[0])
    return parse_sentences(visit.text("sentences").splitlines())


def posted_test(visit: Visit, test: ImitationTest) -> ImitationTest:
    """Return the test with the form's values. Once it has begun, the form has no sentences and no language."""
    endings = {ending.value: ending for ending in Ending}
    display, pause, answer = (Duration(visit.number(name), visit.number(f"{name}-more")) for name in DURATIONS)
    posted = replace(
        test,
        instructions=visit.text("instructions").replace("\r\n", "\n").strip(),
        display=display,
        pause=pause,
        answer=answer,
        shuffled=visit.text("order") == "shuffled",
        ending=endings.get(visit.text("ending"), test.ending),
        names=bool(visit.text("names")),
        letters=visit.text("letters"),
    )
    if "sentences" in visit.form:
        sentences = posted_sentences(visit)
        # The same lines keep the ids that a table gave them.
        same = as_lines(sentences) == as_lines(test.sentences) and not visit.files("file")
        language = visit.text("language") or (test.language if same else "")
        posted = replace(posted, sentences=test.sentences if same else sentences, language=language)
        if posted.letters == test.letters and (not same or posted.language != test.language):
            posted = replace(posted, letters=None)
    if visit.text("was") != as_shown(test) and posted != test:
        raise InputError("The test has been changed in another tab. Copy what you typed, and reload this page.")
    return posted
