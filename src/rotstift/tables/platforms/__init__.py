"""The platforms. Each knows its export, flattens it to a plain table, and proposes a plan for that. None reads it.

To add one, write its `propose` function, or describe it as a `forms.Form`, and list it in `recognise`.
"""
