"""What surrounds the loop: the folder, resuming, ranks, evaluation, curves and their plots."""
