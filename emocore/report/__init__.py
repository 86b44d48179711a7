"""One self-contained page about a run's results. The server's page uses the same viewer."""
