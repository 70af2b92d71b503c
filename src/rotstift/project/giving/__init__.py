"""Giving an imitation test: from a list of sentences to a project's responses.

`design` says what a test is, `sentences` reads and describes its list, and `preparing` stores it in a project.
`codes` admits learners, `turns` takes each through the sentences, and `scoring` scores what they typed.
`feedback` and `timings` are what learners and exports get.
"""
