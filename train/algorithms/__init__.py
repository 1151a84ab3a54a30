"""The learning rules, each in a file of its own, and the gradient descent that they share."""
