"""From a question to its count: choosing a plan, running its shards on workers, and adding them up."""
