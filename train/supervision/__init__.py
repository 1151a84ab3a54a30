"""All that asks the solver: the teacher, its labels and their loss, and datasets."""
