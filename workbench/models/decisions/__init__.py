"""Decision and utility nodes, and the diagrams that hold them."""
