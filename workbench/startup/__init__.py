"""What happens between an install and the first click."""
