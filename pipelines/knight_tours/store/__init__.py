"""The results folder: counts and finished shards, as Parquet files."""
