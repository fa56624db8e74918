"""Tables with a row for each interval: a call centre's history, or its forecast."""
