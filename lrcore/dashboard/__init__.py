"""The Streamlit app's shell, state and panels: the only package that imports Streamlit."""
