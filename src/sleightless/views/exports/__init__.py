"""Results for spreadsheets and for reading: CSV, workbooks, Markdown and one HTML page."""
