"""Users' own players, each in a process of its own."""
