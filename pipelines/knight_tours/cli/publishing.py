"""The commands that check and publish counts."""
