"""A reader for each platform's export. `recognise` picks one by the header.

`moodle`, `canvas`, `forms` and `own` describe a table to the general wide reader, and `ilias` adds attempts itself.
`psychopy`, `gorilla`, `pcibex` and `jspsych` pick the typed responses from `logs` for the general long reader.
"""
