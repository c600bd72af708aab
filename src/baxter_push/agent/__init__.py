"""What acts over time: our agent, and adapters for other people's."""
