"""The JavaScript player, its page, and the board that the server's page draws too."""
