"""The baxter-push command."""
