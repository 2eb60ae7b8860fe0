"""What a turn has gathered, and how it is cited."""
