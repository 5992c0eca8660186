"""Start with `streamlit run streamlit_app.py`, or `lrcore app`."""

from pathlib import Path

from lrcore.dashboard import shell

shell.run(Path(__file__).parent / "pages")
