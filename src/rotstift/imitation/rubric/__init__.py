"""Rubrics: their settings, reading them from TOML, and adapting them to raters."""
