"""What an experienced statistician would notice in the data before trusting it."""
