"""From what users hold to what the mathematics needs: checked arrays, classes and their moments."""
