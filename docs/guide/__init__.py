"""The user guide, which the window shows behind F1."""
