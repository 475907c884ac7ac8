"""One self-contained HTML page on a results folder."""
