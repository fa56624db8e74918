"""What goes on inside one of JMT's queues, as the keys of a station. One feature to a module."""
