"""Ways in. They translate, and leave the dialogue to the agent."""
