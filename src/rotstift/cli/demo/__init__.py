"""A small German placement test. Its responses are simulated and its scores model-labelled.

`RESPONSES` and `ITEMS` hold its listening questions and imitations. The whole test adds grammar and a C-test.
"""

from pathlib import Path

RESPONSES = Path(__file__).with_name("simulated_responses.csv")
ITEMS = Path(__file__).with_name("items.csv")
WHOLE_TEST = (RESPONSES, RESPONSES.with_name("simulated_grammar.csv"), RESPONSES.with_name("simulated_c_test.csv"))
WHOLE_TEST_ITEMS = ITEMS.with_name("whole_test_items.csv")
