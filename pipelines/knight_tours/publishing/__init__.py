"""From a count to a publication: checking, confirming, b-files, recurrences and the report."""
