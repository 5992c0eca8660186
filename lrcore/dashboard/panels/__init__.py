"""The larger pieces of the pages, a file for each."""
