"""The built-in agent: a language model that calls the tools."""
