-- The ids of the texts whose spellings were on the screen, divided by spaces. `text` only names the answer.
-- NULL: made in an earlier format, whose page showed one spelling for all.
ALTER TABLE decisions ADD COLUMN spellings TEXT;

-- Append-only: the owner lets an unfinished item's inferred grades count, or takes that back.
CREATE TABLE acceptances (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    rater TEXT NOT NULL REFERENCES raters,
    time TEXT NOT NULL,
    accepted INTEGER NOT NULL,
    terms TEXT NOT NULL,  -- a hash of what the item's grades were inferred under
    last_text INTEGER NOT NULL  -- answers that came later were not accepted
);

-- Every rubric that the project has had. A decision names one by a hash of its text and the stimulus.
CREATE TABLE rubrics (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    text TEXT NOT NULL UNIQUE
);

-- The scorer's version. Earlier formats did not record which of the first two it was.
ALTER TABLE scores ADD COLUMN version TEXT NOT NULL DEFAULT '1-2';

-- An item's estimate from before an erasure. It is no cache: the answers that it followed from are gone.
CREATE TABLE kept_estimates (
    item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    signature TEXT NOT NULL,  -- a hash of the answers, settings and decisions under which it holds
    estimate BLOB NOT NULL  -- safetensors
);

-- Pairs of similar answers whose different grades a rater has said are meant.
CREATE TABLE intended_differences (
    first INTEGER NOT NULL REFERENCES texts ON DELETE CASCADE,
    second INTEGER NOT NULL REFERENCES texts ON DELETE CASCADE,
    PRIMARY KEY (first, second)
) WITHOUT ROWID;

-- A removed rater's row stays, since their decisions name it.
ALTER TABLE raters ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;

-- Where the rater's link leads; empty for a link from an earlier format.
ALTER TABLE raters ADD COLUMN link_address TEXT NOT NULL DEFAULT '';

-- The grade was in the file, but marked as a suggestion.
ALTER TABLE sent_grades ADD COLUMN suggested INTEGER NOT NULL DEFAULT 0;
CREATE INDEX sent_grades_by_snapshot ON sent_grades (snapshot, grade, suggested);

-- 0 for an export in an earlier format, which listed people who were not in the file, and counted its moves against
-- the export before it, whatever that one's layout.
ALTER TABLE snapshots ADD COLUMN per_destination INTEGER NOT NULL DEFAULT 0;

ALTER TABLE sent_totals ADD COLUMN provisional INTEGER NOT NULL DEFAULT 0;

-- Earlier formats stored a shipped rubric by its name alone, and their decisions name these texts.
-- The project's own rubric goes first, since its stored scores know it by its text. A new project has no settings yet.
INSERT INTO rubrics (name, text)
SELECT json_extract(name.value, '$'), json_extract(text.value, '$') FROM settings AS name, settings AS text
WHERE name.name = 'rubric' AND text.name = 'rubric_text' AND text.value != '""';

CREATE TEMP TABLE shipped_rubrics (name, text);
INSERT INTO shipped_rubrics VALUES
('weit', '# The rubric of the written elicited imitation test (WEIT), after Chifligarov et al. (2025).
# [P] marks what the paper states, [A] what Rotstift assumes where the paper is silent.
method = "levels"
scale = [0, 1, 2, 3, 4]
languages = ["de", "es", "en"]

[text]
ignore = [";timeout"]       # [P] removed wherever it stands
first_attempt_only = true   # [P] of a sentence typed more than once
umlaut_digraphs = true      # [P] ae, oe, ue stand for ä, ö, ü
ss_for_sharp_s = true       # [A]
digits_for_numbers = true   # [A] 3 stands for drei, up to twelve
gap_marks = true            # [A] xxx stands for a word left out, as do *, ..., ___ and ?
remove_remarks = true       # [A] "keine Ahnung" is not part of the response
more_remarks = []           # remarks of your learners that Rotstift does not know

[typos]
keyboard = "auto"           # [P] qwertz for German; or "qwertz", "qwerty", "qwerty-es", "azerty"
tolerated = 2               # [P] more typos than this [A] count together as one spelling error
real_words_count = true     # [A] a slip that gives another real word is judged as that word
doubled_letters = false     # [A] true: a doubled letter, or half of a double one, is a typo

[counting]
capitals_once = true        # [A] all wrong capitals of a response are one deviation
once_per_phrase = true      # [A] "ein gute Sinn" is one grammar error

[loss]
least_repeated = 0.5        # [P] a smaller share of the words is too_little
repeated_correctly = false  # [A] true: misspelt and wrongly inflected words are not repeated
short_syllables = 15        # [P] a stimulus with more syllables is long
several_omitted = 2         # [P] this many words left out are several_omitted
much_omitted_short = 3      # [A] this many left out of a short stimulus are much_lost

[levels]
typo = 4                    # [P]
spelling = 3                # [A]
capitals = 3                # [A]
replaced_word = 3           # [P] grammatical and meaningful, [A] a synonym or not
added_word = 3              # [P]
omitted_word = 3            # [P]
grammatical_change = 3      # [P] still correct; [A] also another tense or number
changed_order = 3           # [A] still correct
wrong_form = 2              # [P] case, gender, agreement, plural, verb form
wrong_word = 2              # [P] a word that makes the sentence ungrammatical
wrong_preposition = 2       # [P]
wrong_order = 2             # [P]
missing_structure = 2       # [P] a word left out that the grammar needs
extra_structure = 2         # [P] a word added that the grammar forbids
not_meaningful = 2          # [P] grammatical, but senseless
several_omitted = 2         # [P] most of the structure and meaning remain
much_lost = 1               # [P] [A] includes a lost clause and a reversed meaning
too_little = 0              # [P]

[accumulation]
levels = [3, 2]             # [P] at these levels, several deviations give the next lower grade
count = 2                   # [P]
repeatedly = false          # [A] true: two of level 3 beside one of level 2 give 1

# Where a case is doubtful, a positive number favours the learner and a negative one is stricter.
# The unit is log-odds: 1 turns an even chance into 73%.
[leniency]
grammar = 0.0               # is the changed sentence still grammatical?
sense = 0.0                 # is it still meaningful?
loss = 0.0                  # is most of the meaning still there?
'),
('ortega', '# The rubric of Ortega et al. (2002) for transcripts of oral tests, which scores by meaning:
#   4 exact   3 the meaning is kept, grammatical or not   2 the meaning is affected
#   1 half or less is repeated   0 one word at most, or nothing intelligible
method = "meaning"
scale = [0, 1, 2, 3, 4]
languages = ["de", "es", "en"]

[text]
first_attempt_only = false  # the best final attempt counts
gap_marks = true            # xxx stands for something unintelligible
remove_remarks = true       # "no sé" is not part of the response
more_remarks = []

[meaning]
brackets = ["[]", "()", "<>", "{}"]  # what stands between them is the transcriber''s, and does not count
repairs = true                       # false starts and repetitions outside brackets do not count either
# Sounds of hesitation, with letters held for any length. One that is a word of the language (um, er) stays a word.
fillers = ["ah", "ahm", "äh", "ähm", "eh", "ehm", "em", "er", "erm", "hm", "m", "mhm", "öh", "öhm", "uh", "uhm", "um"]
# Words that look alike to a language model, though one for another changes the meaning. "/" joins spellings.
contrasts = [
    "zwei/2 drei/3 vier/4 fünf/5 sechs/6 sieben/7 acht/8 neun/9 zehn/10 elf/11 zwölf/12 zwanzig/20 dreißig/30 hundert/100",
    "dos/2 tres/3 cuatro/4 cinco/5 seis/6 siete/7 ocho/8 nueve/9 diez/10 once/11 doce/12 veinte/20 treinta/30 cien/100",
    "two/2 three/3 four/4 five/5 six/6 seven/7 eight/8 nine/9 ten/10 eleven/11 twelve/12 twenty/20 thirty/30",
    "montag dienstag mittwoch donnerstag freitag samstag sonntag",
    "lunes martes miércoles jueves viernes sábado domingo",
    "monday tuesday wednesday thursday friday saturday sunday",
    "gestern heute morgen", "ayer hoy mañana", "yesterday today tomorrow",
    "vormittag nachmittag abend", "morgen abend", "mañana tarde noche", "morning afternoon evening",
    "frühling sommer herbst winter", "primavera verano otoño invierno", "spring summer autumn winter",
    "vor nach", "bevor nachdem", "antes después", "before after",
]
# Where a case is doubtful, a positive number favours the learner and a negative one is stricter.
# The unit is log-odds: 1 turns an even chance into 73%.
leniency = 0.0
'),
('binary', '# 1 for an exact repetition, 0 for anything else. Punctuation and the first capital do not count.
method = "points"
scale = [0, 1]
languages = ["de", "es", "en"]

[text]
ignore = [";timeout"]
first_attempt_only = true
umlaut_digraphs = true
ss_for_sharp_s = true
digits_for_numbers = true
gap_marks = true
remove_remarks = true
more_remarks = []

[counting]
capitals_once = true
once_per_phrase = false

# The points that each deviation costs. For transcripts of speech, let the first three cost 0.
[costs]
typo = 1
spelling = 1
capitals = 1
replaced_word = 1
added_word = 1
omitted_word = 1
grammatical_change = 1
changed_order = 1
wrong_form = 1
wrong_word = 1
wrong_preposition = 1
wrong_order = 1
missing_structure = 1
extra_structure = 1
not_meaningful = 1
'),
('points', '# One point off for each deviation, down to 0, a scale described by Chifligarov et al. (2025).
method = "points"
scale = [0, 1, 2, 3, 4]
languages = ["de", "es", "en"]

[text]
ignore = [";timeout"]
first_attempt_only = true
umlaut_digraphs = true
ss_for_sharp_s = true
digits_for_numbers = true
gap_marks = true
remove_remarks = true
more_remarks = []

[counting]
capitals_once = true
once_per_phrase = false

# The points that each deviation costs. For transcripts of speech, let the first three cost 0.
[costs]
typo = 1
spelling = 1
capitals = 1
replaced_word = 1
added_word = 1
omitted_word = 1
grammatical_change = 1
changed_order = 1
wrong_form = 1
wrong_word = 1
wrong_preposition = 1
wrong_order = 1
missing_structure = 1
extra_structure = 1
not_meaningful = 1
');
INSERT OR IGNORE INTO rubrics (name, text) SELECT name, text FROM shipped_rubrics WHERE EXISTS (SELECT 1 FROM settings);
UPDATE settings SET value = coalesce(
    (SELECT json_quote(text) FROM shipped_rubrics AS shipped, settings AS chosen
     WHERE chosen.name = 'rubric' AND json_extract(chosen.value, '$') = shipped.name),
    value
) WHERE name = 'rubric_text' AND value = '""';
DROP TABLE shipped_rubrics;
