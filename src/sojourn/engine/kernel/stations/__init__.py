"""Servers, their queues, and all that starts or interrupts a service."""
