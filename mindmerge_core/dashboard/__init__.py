"""Everything that uses Streamlit, but for app.py and the pages."""
