"""The project file. All SQL is in this package."""
