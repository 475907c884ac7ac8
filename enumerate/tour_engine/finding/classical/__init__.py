"""The methods that teachers and historians know by name. Each can tell its stages."""
