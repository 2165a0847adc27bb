"""One file for each command. Each imports late, so that `grmd --help` is quick."""
