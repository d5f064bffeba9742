"""Clients over a child process, TCP or a serial port."""
