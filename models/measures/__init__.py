"""What is measured: verdicts, shares and their intervals."""
