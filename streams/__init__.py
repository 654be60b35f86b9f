"""How posts move: wire formats, state, agents, the embedded runner and the dashboard."""
