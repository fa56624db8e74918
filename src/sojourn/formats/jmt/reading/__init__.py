"""From the XML of a simulation model to the design that it describes."""
