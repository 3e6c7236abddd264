"""Reading, inspecting and preparing tables."""
