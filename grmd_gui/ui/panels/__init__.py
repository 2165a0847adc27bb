"""The docks and tabs of the main window, each a view of the session."""
