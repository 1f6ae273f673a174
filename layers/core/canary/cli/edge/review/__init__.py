"""`canary edge`: its flags, and each view that they ask for."""
