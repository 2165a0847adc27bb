"""What Python users call: the commands as functions, and methods as estimators."""
