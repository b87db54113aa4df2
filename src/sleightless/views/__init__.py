"""Results as terminal text, JSON and charts. Nothing is computed here."""
