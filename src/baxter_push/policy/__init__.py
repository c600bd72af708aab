"""Networks, the policy file and export."""
