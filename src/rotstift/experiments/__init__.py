"""The papers' experiments, on any responses that have grades.

`effort` and `clustering` run on a `corpus` of short answers. `imitation` tests scorers on a `split` of imitations,
after `training` the neural ones.
"""
