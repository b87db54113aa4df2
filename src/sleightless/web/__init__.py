"""The card table in the browser. The server runs no procedure itself: worker processes do."""
