"""Networks whose nodes repeat from step to step."""
