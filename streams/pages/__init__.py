"""What a reader sees. The dashboard, the reports and the terminal share its words and charts."""
