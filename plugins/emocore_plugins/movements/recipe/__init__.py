"""How the weights of `movements` are made."""
