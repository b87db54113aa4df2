"""Python source to one small typed IR, and its analyses."""
