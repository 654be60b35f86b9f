"""What a person's codes do to any method: pin accounts, calibrate it, and correct its shares."""
