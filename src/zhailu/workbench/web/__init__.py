"""HTTP: who may ask, and what they may ask for."""
