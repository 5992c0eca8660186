"""Files that people take away: CSVs, the report and the bundle of everything."""
