"""The WEIT rubric, category by category, with the scorer that needs no model and with weights that are not fitted."""

from statistics import mean

import pytest

from rotstift import score_imitations
from rotstift.imitation import Category, ImitationScore, load_rubric, parse_rubric

pytestmark = pytest.mark.usefixtures("unfitted")

PRAKTIKUM = "Bei einem Praktikum lernt man viel."
ZUG = "Der Zug kommt heute später."
SHORT = "Mein Onkel fährt oft mit dem alten Auto."
LONG = "Wenn das Wetter morgen schön ist, machen wir mit den Kindern einen langen Ausflug."


def scored(stimulus, response, rubric="weit"):
    return score_imitations([(stimulus, response)], rubric, scorer="rules")[0]


def categories(result):
    return [deviation.category.value for deviation in result.deviations]


@pytest.mark.parametrize(
    ("response", "score"),
    [
        ("Bein praktikum", 0),
        ("Bei einem Praktikum * * *", 1),
        ("Bei ein Praktikum lernt man viel.", 2),
        ("Beim Praktikum lernt man viel.", 3),
        ("Bei einem Praktikum lenrt man viel.", 4),
    ],
)
def test_the_papers_examples(response, score):
    assert scored(PRAKTIKUM, response).score == score


@pytest.mark.parametrize(
    ("stimulus", "response"),
    [
        (ZUG, "der Zug kommt heute spaeter"),
        (ZUG, "Der\u00a0Zug kommt\u200b heute spa\u0308ter!!"),
        (ZUG, "Der Zug kom\u00admt heute später;timeout"),
        (ZUG, f"{ZUG} {ZUG} Der Zug;timeout"),
        (ZUG, f"{ZUG}{ZUG}{ZUG}"),
        (ZUG, "Der Zug kommt heute später der zug kommt heute"),
        (ZUG, f"{ZUG} De;timeout"),
        (ZUG, f"{ZUG} (keine Ahnung) sorry"),
        ("Wie geht's dir?", "Wie geht\u2019s dir"),
        ('Sie liest "Faust".', "Sie liest „Faust“."),
        ("Er spielt regelmäßig Fußball.", "Er spielt regelmaessig Fussball."),
        ("Ich schreibe eine E-Mail.", "Ich schreibe eine E-Mail"),
        ("Je mehr er isst, je mehr er will.", "Je mehr er isst, je mehr er will."),
        ("Den Schlüssel habe ich vergessen.", "Den Schlüssel habe ich vergessen."),
        ("Sie hat drei Kinder.", "Sie hat 3 Kinder."),
        ("Das kostet 3,50 Euro.", "das kostet 3,50 Euro"),
    ],
)
def test_what_does_not_count(stimulus, response):
    result = scored(stimulus, response)
    assert (result.score, result.deviations) == (4, ())
    assert result.measures == (0, 0, 100, 100, 0)


EACH_CATEGORY = [
    ("Onkel", "Oknel", 4, ["typo"]),
    ("Onkel", "Onkek", 4, ["typo"]),
    ("Onkel", "Onkjel", 4, ["typo"]),
    ("mit dem", "mitdem", 4, ["typo"]),
    ("Onkel", "Oncel", 3, ["spelling"]),
    ("Onkel", "On kel", 3, ["spelling"]),
    ("Onkel fährt oft mit dem alten Auto", "onkel fährt oft mit dem alten auto", 3, ["capitals", "capitals"]),
    ("Onkel fährt oft mit dem alten", "Oknel fähtr oft mit dem altne", 3, ["typo", "typo", "typo", "spelling"]),
    ("Onkel", "Vater", 3, ["replaced_word"]),
    ("oft", "sehr oft", 3, ["added_word"]),
    ("alten ", "", 3, ["omitted_word"]),
    ("dem", "einem", 3, ["grammatical_change"]),
    ("fährt", "fuhr", 3, ["grammatical_change"]),
    ("Mein Onkel fährt oft", "Oft fährt mein Onkel", 3, ["changed_order"]),
    ("dem", "den", 2, ["wrong_form"]),
    ("dem alten", "das alte", 2, ["wrong_form"]),
    ("fährt", "fahrt", 2, ["wrong_form"]),
    ("Auto", "Autos", 2, ["wrong_form"]),
    ("alten", "halten", 2, ["wrong_word"]),
    ("mit", "an", 2, ["wrong_preposition"]),
    ("fährt oft", "oft fährt", 2, ["wrong_order"]),
    ("dem ", "", 2, ["missing_structure"]),
    ("fährt", "fährt sich", 2, ["extra_structure"]),
    ("oft mit dem alten", "mit dem", 2, ["several_omitted", "several_omitted"]),
    ("dem alten Auto", "* * *", 1, ["much_lost"]),
    ("oft", "nie", 1, ["replaced_word", "much_lost"]),
]


@pytest.mark.parametrize(("old", "new", "score", "expected"), EACH_CATEGORY)
def test_each_category(old, new, score, expected):
    result = scored(SHORT, SHORT.replace(old, new))
    assert (result.score, categories(result)) == (score, expected)


def test_the_fitted_weights_find_nearly_all_of_these_categories(monkeypatch):
    monkeypatch.undo()
    right = [categories(scored(SHORT, SHORT.replace(old, new))) == expected for old, new, _, expected in EACH_CATEGORY]
    assert mean(right) >= 0.9


@pytest.mark.parametrize(
    ("stimulus", "response", "category"),
    [
        ("Wir hören gern Musik.", "Wir hören gern Music.", "spelling"),
        ("Dort stehen drei Häuser.", "Dort stehen drei Hauser.", "spelling"),
        ("Die Rose ist schön.", "Die Rose ist schon.", "wrong_word"),
        ("Wir haben Brot gegessen.", "Wir haben Brot geesst.", "wrong_form"),
        ("Sie hat ein Buch geschrieben.", "Sie hat ein Buch geschreibt.", "wrong_form"),
        ("Dort spielen drei Kinder.", "Dort spielen drei Kinds.", "wrong_form"),
    ],
)
def test_misspellings_and_grammar_errors_are_kept_apart(stimulus, response, category):
    assert categories(scored(stimulus, response)) == [category]


@pytest.mark.parametrize(
    "sentences", [("Heute gibt es Suppe.", "Heute gibt's Suppe."), ("Wie geht's dir?", "Wie geht es dir?")]
)
def test_a_contraction_is_one_correct_change(sentences):
    assert categories(scored(*sentences)) == ["grammatical_change"]


def test_a_changed_tense_is_one_change_however_many_words_it_touches():
    assert categories(scored("Wir haben einen Film gesehen.", "Wir sahen einen Film.")) == ["grammatical_change"]
    assert scored("Der Gast, der spät kam, ist müde.", "Der Gast, der spät gekommen ist, ist müde.").score == 3


@pytest.mark.parametrize(
    ("frame", "old", "wrong", "right"),
    [
        (
            "Obwohl es stark geregnet hat, sind wir {} spazieren gegangen.",
            "mit den Kindern",
            "mit die Kinder|mit die Eltern|mit einen Kindern|mit meinen Kinder|bei die Kinder|mit das Kind",
            "mit dem Kind|mit unseren Kindern|mit der Tante",
        ),
        ("Sie spielt gern {}.", "mit dem Kind", "mit den Kinder|mit die Kinder", "mit den Kindern|mit einem Kind"),
        ("Er spricht oft {}.", "mit der Frau", "mit ein Frau|mit die Frauen", "mit den Frauen|mit einer Frau"),
        ("Wir kaufen Futter {}.", "für den Hund", "für dem Hunde|für der Katze", "für die Hunde|für die Katze"),
        ("Morgen gehen wir {}.", "zum Arzt", "zu die Ärzte", "zu den Ärzten|zu einem Arzt"),
        ("Wir helfen {} oft.", "den Kindern", "die Kinder|das Kind", "dem Kind|diesen Kindern"),
        ("Wir essen heute {}.", "mit einigen Gästen", "mit einige Gäste", "mit ein paar Gästen"),
        ("Ich kenne {} gut.", "den Herrn", "der Herr|die Herr|dem Herrn", "die Herren|einen Herrn"),
        ("Ich kenne {} gut.", "die Herren", "den Herr|dem Herrn", "den Herrn"),
        ("Sie spricht {}.", "mit dem Kollegen", "mit die Kollegen|mit der Kollege", "mit den Kollegen"),
        ("Sie spricht {}.", "mit den Studenten", "mit dem Student|mit der Studenten", "mit dem Studenten"),
        ("Sie spricht {}.", "mit den Frauen", "mit dem Frauen", "mit der Frau"),
        ("Das Auto {} ist rot.", "des Nachbarn", "dem Nachbarn", "der Nachbarn"),
        ("Das Ende {} war gut.", "des Films", "den Filmen", "der Filme|dieses Films"),
    ],
)
def test_a_changed_phrase_must_keep_its_case(frame, old, wrong, right):
    expected = dict.fromkeys(wrong.split("|"), 2) | dict.fromkeys(right.split("|"), 3)
    assert {new: scored(frame.format(old), frame.format(new)).score for new in expected} == expected


@pytest.mark.parametrize(
    ("stimulus", "response", "category"),
    [
        ("I think that he is at home.", "I think he is at home.", "omitted_word"),
        ("She said that the train was late.", "She said the train was late.", "omitted_word"),
        ("The book that we read was long.", "The book we read was long.", "omitted_word"),
        ("I think he is at home.", "I think that he is at home.", "added_word"),
        ("We have a dog that barks at night.", "We have a dog barks at night.", "missing_structure"),
        ("My sister wants that red car.", "My sister wants red car.", "missing_structure"),
        ("We all liked that a lot.", "We all liked a lot.", "missing_structure"),
        ("We left because he was tired.", "We left because that he was tired.", "extra_structure"),
    ],
)
def test_that_is_optional_only_before_a_subject(stimulus, response, category):
    assert categories(score_imitations([(stimulus, response)], language="en", scorer="rules")[0]) == [category]


def test_numbers_in_reasons_take_the_readers_notation():
    text = load_rubric("weit").text.replace("[0, 1, 2, 3, 4]", "[0, 1, 2, 2.5, 3, 4]")
    halves = parse_rubric(text.replace("spelling = 3", "spelling = 2.5"), "halves")
    points = parse_rubric(load_rubric("points").text.replace("spelling = 1", "spelling = 0.5"), "points")
    for rubric, number, count in ((points, "0.5", 1), (halves, "2.5", 2)):
        result = scored(SHORT, SHORT.replace("Onkel", "Oncel"), rubric)
        assert result.reasons().count(number) == count
        assert ImitationScore.from_json(result.to_json()).reasons("de").count(number.replace(".", ",")) == count


def test_a_clause_without_its_conjunction_is_one_change():
    assert categories(scored("Ich hoffe, dass er heute kommt.", "Ich hoffe, er kommt heute.")) == ["grammatical_change"]


@pytest.mark.parametrize(
    "sentences",
    [
        ("Die Tasche ist sehr schwer.", "Die Tasche ist zu schwer."),
        ("Ich glaube, ich habe es verloren.", "Ich glaube, ich habe es vergessen."),
        ("Er hat den Schlüssel verloren.", "Er hat den Schlüssel vergessen."),
    ],
)
def test_words_that_can_be_a_remark_count_where_they_belong_to_the_sentence(sentences):
    assert scored(*sentences).measures.word_error_rate <= 0.2


def test_double_letters_are_shown():
    result = scored("Ich weiß, dass er kommt.", "Ich weiß, das er komt.")
    assert [(d.expected, d.found, d.level) for d in result.deviations] == [("dass", "das", 2), ("kommt", "komt", 3)]


def test_sharp_s_is_not_accepted_for_ss():
    assert categories(scored("Ich muss jetzt gehen.", "Ich muß jetzt gehen.")) == ["spelling"]


@pytest.mark.parametrize(
    ("response", "score"),
    [
        ("Mein Vater fährt oft mit dem roten Auto.", 2),
        ("Meine Onkel fahre oft mit dem alten Auto.", 1),
        ("Mein Vater fährt oft mit den alten Auto gern.", 2),
        ("Mein Onkel fährt oft", 1),
        ("Mein Onkel fährt", 0),
        ("", 0),
        ("keine Ahnung", 0),
        ("xxx ... ?", 0),
    ],
)
def test_accumulation_and_the_half(response, score):
    assert scored(SHORT, response).score == score


def test_omissions_from_a_long_stimulus_are_weighed_by_meaning():
    assert scored(LONG, "Wenn das Wetter schön ist, machen wir mit den Kindern einen Ausflug.").score == 2
    assert scored(LONG, "Machen wir mit den Kindern einen langen Ausflug.").score == 1


def test_a_word_cut_by_the_time_limit():
    assert categories(scored(LONG, LONG[:-4] + ";timeout")) == ["spelling"]
    assert categories(scored(LONG, LONG[:-6] + ";timeout")) == ["missing_structure"]


def test_spans_point_into_the_raw_texts():
    response = "  mein Onkel\u200b faehrt oft mit den alten Auto;timeout"
    (deviation,) = scored(SHORT, response).deviations
    assert (SHORT[slice(*deviation.stimulus_span)], response[slice(*deviation.response_span)]) == ("dem", "den")
    assert str(deviation.explanation) == "“den” for “dem”: wrong case or gender, level 2"


@pytest.mark.parametrize(
    ("setting", "changed", "response", "before", "after"),
    [
        ("umlaut_digraphs = true", "umlaut_digraphs = false", SHORT.replace("ä", "ae"), 4, 3),
        ("first_attempt_only = true", "first_attempt_only = false", f"{SHORT} {SHORT}", 4, 1),
        ("remove_remarks = true", "remove_remarks = false", f"{SHORT} Sorry", 4, 3),
        ("more_remarks = []", 'more_remarks = ["ne znayu"]', f"{SHORT} ne znayu", 2, 4),
        ("gap_marks = true", "gap_marks = false", "Mein Onkel fährt oft mit dem alten Auto xxxxx", 4, 2),
        ('keyboard = "auto"', 'keyboard = "azerty"', SHORT.replace("alten", "zlten"), 3, 4),
        ("tolerated = 2", "tolerated = 0", SHORT.replace("Onkel", "Oknel"), 4, 3),
        ("real_words_count = true", "real_words_count = false", SHORT.replace("dem", "den"), 2, 4),
        ("doubled_letters = false", "doubled_letters = true", SHORT.replace("Auto", "Autto"), 3, 4),
        ("capitals_once = true", "capitals_once = false", SHORT.lower(), 3, 2),
        ("once_per_phrase = true", "once_per_phrase = false", SHORT.replace("dem alten", "das alte"), 2, 1),
        ("repeated_correctly = true", "repeated_correctly = false", "Meine Onkel fahren oft", 0, 1),
        ("least_repeated = 0.5", "least_repeated = 0.6", "Mein Onkel fährt oft", 1, 0),
        ("short_syllables = 15", "short_syllables = 5", "Onkel fährt mit dem Auto", 1, 2),
        ("repeatedly = false", "repeatedly = true", "Mein Vater fährt oft mit den alten Auto gern.", 2, 1),
        ("spelling = 3", "spelling = 4", SHORT.replace("Onkel", "Oncel"), 3, 4),
        ("grammar = 0.0", "grammar = 3.0", SHORT.replace("mit", "in"), 2, 3),
        ("sense = 0.0", "sense = -5.0", SHORT.replace("Onkel", "Vater"), 3, 2),
    ],
)
def test_each_assumption_has_a_switch(setting, changed, response, before, after):
    rubric = parse_rubric(load_rubric("weit").text.replace(setting, changed), "mine")
    assert (scored(SHORT, response).score, scored(SHORT, response, rubric).score) == (before, after)


def test_every_category_has_a_label():
    assert len({str(category.label) for category in Category}) == len(Category)
