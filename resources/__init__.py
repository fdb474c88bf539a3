"""Prompts, translations, themes, the icon and the sample project."""
