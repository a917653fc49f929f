"""The `irls-xl` command."""
