"""The doctor on 500 rules, and what checks add to an edit. Run it with `uv run python`."""
