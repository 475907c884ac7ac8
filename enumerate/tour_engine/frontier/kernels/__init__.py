"""The frontier engine's compiled inner loops. They work in arrays that the caller provides."""
