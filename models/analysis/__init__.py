"""What a sample shows beyond the shares: polarization, what moved, and organised activity."""
