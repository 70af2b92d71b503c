"""A small German sitting with both kinds of item. Its responses are simulated and its scores model-labelled."""

from pathlib import Path

RESPONSES = Path(__file__).with_name("simulated_responses.csv")
ITEMS = Path(__file__).with_name("items.csv")
