"""A run's keys, their defaults, and the migrations of stored configs."""
