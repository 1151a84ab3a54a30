"""Arguments and printing. The work itself is done in the other packages."""
