"""A server whose tools, resources and prompts are Python functions."""
