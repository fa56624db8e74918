"""`fit`: an event log in, a model that runs out."""
