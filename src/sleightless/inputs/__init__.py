"""Reading what people type, alike for the command line and the page."""
